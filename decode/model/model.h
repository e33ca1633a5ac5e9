/*
 * What an importer calls. It tells the model what happened, in time order, and the model works out
 * the rows: lifetimes, stacks, deltas, waits and rollups. The model knows no file format.
 *
 * Events are numbered from 0, in the order added. Every other id starts at 1, and 0 stands for
 * none. A time of 0 is unknown, and so is a NULL string. The model copies what it keeps.
 */
#pragma once

#include "base/diag.h"
#include "base/error.h"
#include "base/workers.h"
#include "decode/model/facts.h"
#include "decode/options.h"

struct db_loader;
struct model;
struct symbolizer;

/* Both outlive the model. */
struct model *model_open(struct db_loader *loader, const struct decode_options *options);
void model_free(struct model *model);
/* For the importer's own use too, until the finish. */
struct diags *model_diags(struct model *model);
struct workers *model_workers(const struct model *model);
/* Before the first map. Without one, addresses get no names. The model frees it. */
void model_use_symbolizer(struct model *model, struct symbolizer *symbolizer);
void model_set_traits(struct model *model, struct recorder_traits traits);

/*
 * Call it every few hundred samples. False if a write has failed, or if what is kept in memory,
 * with the importer's `own`, is out of proportion to the bytes of input read.
 */
bool model_can_go_on(const struct model *model, struct footprint own, uint64_t bytes_read,
		     struct error *err);
/* Adds the model's diagnostics to `diags`, and stores all. Leaves the loader past its bulk. */
bool model_finish(struct model *model, const struct recording *recording, struct diags *diags,
		  struct error *err);

/* Events, and their streams. A stream is one counter: an event on one CPU or thread. */

uint32_t model_add_event(struct model *model);
/* Every event needs this, at any time before the finish. */
void model_describe_event(struct model *model, uint32_t event, const struct event_spec *spec);
/* Finds or adds one. `tag` is whatever else tells the event's counters apart, or 0. */
uint32_t model_stream(struct model *model, uint32_t event, int64_t cpu, uint32_t tag);
/* Always a new one. */
uint32_t model_add_kernel_stream(struct model *model, uint32_t event, uint64_t kernel_id);
/* One thread's own copy of an inherited counter; `stream` itself for thread 0. */
uint32_t model_thread_stream(struct model *model, uint32_t stream, uint32_t thread);
void model_set_stream_cpu(struct model *model, uint32_t stream, int64_t cpu);
void model_set_stream_target(struct model *model, uint32_t stream, struct stream_target target);
int64_t model_stream_cpu(const struct model *model, uint32_t stream);

/* Threads. */

/* The thread that has these ids now. The first adds one if there is none. */
uint32_t model_thread(struct model *model, int32_t pid, int32_t tid);
uint32_t model_find_thread(const struct model *model, int32_t pid, int32_t tid);
/* Whether it has a name or maps, and has not ended. */
bool model_knows_process(const struct model *model, int32_t pid);
/* Repeating a thread's name changes nothing. An exec also drops the process's maps. */
void model_name_thread(struct model *model, int32_t pid, int32_t tid, const char *name,
		       bool is_exec);
void model_fork(struct model *model, const struct fork *fork);
void model_exit(struct model *model, int32_t pid, int32_t tid, uint64_t time);

/* Code. Only samples with addresses need these. */

void model_map(struct model *model, const struct mapping *mapping);
/* One function that the kernel made, such as a BPF program. Without a name, its removal. */
void model_map_kernel_function(struct model *model, const char *name, uint64_t start, uint64_t size,
			       uint64_t time);
/* For the maps of `path` that have no build id of their own. */
void model_add_build_id(struct model *model, const char *path, const struct build_id *id);
/* For an unwinder: the user code at `address`. Equal versions give equal answers. */
bool model_find_code(struct model *model, uint32_t thread, uint64_t address,
		     struct code_range *out);
uint32_t model_code_version(const struct model *model, uint32_t thread);

/* Samples. */

/* Returns its id. */
uint64_t model_add_sample(struct model *model, const struct sample *sample);
/* A tracepoint's fields, as a JSON object. Ids must rise. */
void model_add_fields(struct model *model, uint64_t sample, const char *json, size_t length);
/* The id of the stack of the sample just added. It ends a batch, so ask only where needed. */
uint32_t model_last_stack(struct model *model);
/* The frame of one end of a branch of the sample just added. */
uint32_t model_branch_frame(struct model *model, uint64_t address);
/* The dso that is mapped at the data address of the sample just added. */
uint32_t model_data_dso(struct model *model, uint64_t address);
/* Something other than a sample happened. Such times bound a recording that has no samples. */
void model_note_time(struct model *model, uint64_t time);

/* Counts without a sample. Each is a running total. */

void model_add_count(struct model *model, uint32_t stream, struct count count, uint64_t time);
/* As perf stat reads them: all counters in a round. Totals start again after a final round. */
void model_add_round_count(struct model *model, uint32_t stream, struct count count);
void model_end_round(struct model *model, uint64_t elapsed_ns, bool is_final);

/* What the kernel left out. */

void model_add_loss(struct model *model, const struct loss *loss);
void model_add_throttle(struct model *model, const struct throttle_change *change);

/* Scheduling. A recording may report one switch in several of these ways. */

void model_add_switch(struct model *model, struct moment moment, struct context_switch change);
void model_add_switch_sample(struct model *model, struct moment moment,
			     const struct switch_sample *sample);
void model_add_wakeup(struct model *model, struct moment moment, const struct wakeup *wakeup);
/* A wait that the recorder timed, and that ended at `moment`. Without a time, a sum of several. */
void model_add_timed_wait(struct model *model, struct moment moment, const struct timed_wait *wait);
/* Optional, after the last record. Without it, a silent thread's state is unknown. */
void model_end_scheduling(struct model *model, const struct watch *watch);

/* Spans: system calls, lock waits, block requests and probed functions. */

/* Finds the events that form pairs. It takes one entry for each event, and may be called again. */
void model_pair_events(struct model *model, const struct traced_event *events, const char *arch);
bool model_is_paired(const struct model *model, uint32_t event);
/* For the sample just added, if its event is paired. */
void model_add_span_half(struct model *model, const struct sample *sample,
			 struct field_reader fields);
