/* What an importer hands to the model. See model.h. */
#pragma once

#include "base/build_id.h"
#include "base/cpu_mode.h"
#include "decode/model/stack_end.h"

#include <stdbool.h>
#include <stddef.h>

#define KERNEL_DSO "[kernel.kallsyms]"

enum {
	NO_CPU = -1,
};

struct recording {
	const char *uid; /* a hash of the input */
	const char *host, *kernel, *arch, *command, *clock;
	bool is_complete, has_wall_offset;
	int64_t wall_offset_ns;
	const struct label *metadata; /* with distinct keys */
	size_t metadata_count;
};

struct recorder_traits {
	bool has_call_sites; /* it has moved return addresses back into their calls already */
	bool has_switches;   /* model_add_switch() reports every switch */
	bool lacks_pids, lacks_tids; /* those given are made up, and are stored as NULL */
};

/* Things kept in memory. */
struct footprint {
	uint64_t items, bytes;
};

/* How the kernel was asked for an event. */
struct event_attr {
	uint32_t type;
	uint64_t config, sample_type, read_format, flags;
	const char *json;
};

/* Only the name is required. */
struct event_spec {
	const char *name, *pmu, *unit, *group_name;
	const char *kind, *weight_unit; /* as the `event` view has them, where no attr tells */
	double scale;
	uint64_t period, frequency;
	uint32_t position, leader; /* in its group; the leader is ignored at position 0 */
	const struct event_attr *attr;
};

/* What a counter was opened on, and the buffer that it writes to. */
struct stream_target {
	uint32_t ring;
	int32_t cpu, tid; /* -1: any */
};

struct fork {
	int32_t pid, tid, parent_pid, parent_tid;
	bool was_running; /* it describes a thread that is older than the recording */
	uint64_t time;
};

struct mapping {
	enum cpu_mode mode;
	int32_t pid;
	const char *path; /* as the kernel or perf gives it: "//anon", "[kernel.kallsyms]_text" */
	uint64_t time, start, size, file_offset;
	bool is_code, is_private, has_prot;
	uint32_t prot;
	uint32_t major, minor; /* these four are 0 when unknown */
	uint64_t inode, inode_generation;
	struct build_id build_id;
};

struct code_range {
	uint64_t start, last;  /* inclusive */
	uint64_t offset;       /* in the object, of `start` */
	struct object *object; /* NULL when nothing can be read for it */
};

struct named_frame {
	const char *function, *file;
	const char *dso; /* a path or a name; an inlined frame takes its caller's */
	uint32_t line;
	bool is_kernel;
	bool is_inlined; /* into the next frame */
	bool has_offset;
	uint64_t offset; /* in the dso */
};

/* Leaf first, by names or by addresses. With neither, the sample's ip is its stack. */
struct sample_stack {
	const struct named_frame *frames;
	uint32_t frame_count;

	/* Unaligned u64s. The first, and each after a CONTEXT_ marker, is no return address. */
	const void *addresses;
	uint32_t address_count;
	enum cpu_mode mode;	     /* of the ip, and of addresses before any marker */
	bool lacks_ip;		     /* the leaf is elsewhere, so the ip gets a frame of its own */
	bool follows_frame_pointers; /* the model may then add callers, and correct `end` */
	bool has_link_register;	     /* the leaf's caller is there even if the leaf has no frame */

	enum stack_end end;
};

struct count {
	uint64_t value, enabled, running;
	bool has_enabled, has_running;
};

struct member_value {
	uint32_t event, stream, position;
	uint64_t value, lost; /* running totals */
};

/* The values of a group's counters that a sample carries. */
struct reading {
	const struct member_value *values; /* at least one, by rising position */
	uint32_t count;
	bool has_enabled, has_running, has_lost;
	bool is_ambiguous; /* several counters share its streams, so it has no deltas */
	uint64_t enabled, running;
};

struct sample {
	uint32_t event, thread;
	uint32_t stream; /* 0: the event's only one */
	bool has_time, has_cpu, has_ip, is_exact;
	bool is_time_made_up; /* stored with the sample, and used for nothing else */
	enum cpu_mode mode;
	int32_t cpu;
	uint64_t time, ip, period;
	struct sample_stack stack;
	const struct reading *reading;
	uint64_t input_offset; /* for diagnostics */
};

/* As _loss.kind stores them. */
enum loss_kind {
	LOSS_RING,
	LOSS_HARDWARE,
	LOSS_SUMMARY,
	LOSS_FILTERED,
};

struct loss {
	enum loss_kind kind;
	uint32_t stream; /* only LOSS_RING may have none */
	int64_t cpu;
	uint64_t time, count;
};

/* Where and when something happened to a thread. */
struct moment {
	uint32_t thread;
	int64_t cpu;
	uint64_t time;
};

struct throttle_change {
	bool begins;
	bool is_by_thread; /* the moment's thread has its own copy of the stream */
	uint32_t stream;
	uint64_t kernel_stream_id; /* pairs a beginning with its end */
	struct moment moment;
};

enum leaving {
	LEAVING_UNKNOWN,
	LEAVING_SLEEPS,
	LEAVING_PREEMPTED,
	LEAVING_BLOCKS, /* an uninterruptible sleep */
};

struct context_switch {
	bool is_out;
	enum leaving leaving;
	bool has_other; /* the task switched to, or from */
	int32_t other_pid, other_tid;
};

/* A sample that was taken as its thread left the CPU. */
struct switch_sample {
	uint32_t stack;
	enum leaving leaving;
	bool is_sched_switch;
	bool has_prev, has_next;
	int64_t prev_tid, next_tid; /* outside any pid namespace */
};

enum waking_context {
	WAKING_IN_THREAD,
	WAKING_IN_SOFTIRQ,
	WAKING_IN_IRQ,
};

struct wakeup {
	uint32_t stack;
	enum waking_context context;
	int64_t current_tid, woken_tid; /* outside any pid namespace */
};

struct timed_wait {
	uint32_t stack;
	enum leaving leaving;
	bool has_duration;
	bool is_sum;			 /* of `count` waits, or with 0 of an unknown number */
	bool is_open_start, is_open_end; /* it began before the recording, or ended after it */
	uint64_t duration, count;
};

struct watched_event {
	bool reports_switches;
	bool counts_lost_switches; /* its total of losses says that switches or wakeups are missing
				    */
};

struct pause {
	uint64_t from, to;
};

/* When and where the scheduler was watched. */
struct watch {
	uint64_t start, end;   /* 0: as the records show */
	bool starts_at_exec;   /* of the command, which is the first record */
	bool samples_cpu_time; /* so a thread without samples did not run for long */
	uint32_t online_cpus;
	const struct watched_event *events;
	size_t event_count;
	const struct pause *pauses;
	size_t pause_count;
};

/* A tracepoint or probe, named as perf names it and without modifiers. NULL for other events. */
struct traced_event {
	const char *name;
	bool is_thinned; /* only some of its hits were recorded */
};

/*
 * Gives a tracepoint's field, or element `index` of an array. Text comes as its first eight bytes,
 * the first of them lowest. False if there is none.
 */
struct field_reader {
	bool (*read)(const void *context, const char *field, uint32_t index, int64_t *value);
	const void *context;
	uint64_t sample; /* its id, if it is not the one just added */
};
