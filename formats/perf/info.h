/*
 * What a recording says about itself: its events and its header. For a file it is whole once
 * the reader is open; for a pipe it grows as records are read, so hold indexes, not pointers.
 * Strings are the recording's own bytes, NUL-terminated, and NULL when absent.
 */
#pragma once

#include "base/arena.h"
#include "base/build_id.h"
#include "base/table.h"
#include "base/vec.h"
#include "formats/perf/abi.h"
#include "formats/perf/audit.h"

#include <stdbool.h>

#define PERF_NO_INDEX UINT32_MAX

enum perf_dialect {
	DIALECT_PERF,
	DIALECT_SIMPLEPERF,
	DIALECT_HIPERF,
};

struct perf_event {
	struct perf_attr attr;
	const char *name; /* as recorded; see perf_event_usual_name() otherwise */
	const char *unit, *group_name;
	double scale;		    /* 0: none recorded */
	uint32_t leader;	    /* an index into events: its own when ungrouped */
	uint32_t position;	    /* in its group */
	VEC(int32_t) cpus;	    /* its own CPU map, if one was recorded; -1 is "any" */
	uint32_t fixed_sample_size; /* of the fields before READ; worked out by the reader */
};

/* One opened descriptor. */
struct perf_id {
	uint64_t id;
	uint32_t event;
	uint32_t ring;	  /* ID_INDEX's idx, else PERF_NO_INDEX */
	int32_t cpu, tid; /* from ID_INDEX; -1 for "any" and when `ring` is unknown */
};

struct perf_build_id {
	const char *path;
	struct build_id id;
	enum cpu_mode mode;
	int32_t pid;
};

struct perf_metadata {
	const char *key, *value; /* keys are unique */
};

struct perf_pmu {
	const char *name;
	uint32_t type;
};

struct perf_thread {
	int32_t tid; /* -1: any */
	const char *comm;
};

struct perf_time_conv {
	bool is_known, has_zero, is_short;
	uint64_t shift, mult, zero, cycles, mask;
};

struct perf_spe_core {
	uint64_t midr; /* Arm's number for the core's design; 0: unknown */
	uint32_t pmu_type;
};

struct perf_run_change {
	uint32_t run; /* an index into runs */
	struct perf_change change;
};

struct perf_id_total {
	uint32_t id_index;
	struct perf_total total;
};

struct perf_info {
	bool swap; /* the recording's byte order is not this machine's */
	bool is_pipe, is_directory;
	enum perf_dialect dialect;

	VEC(struct perf_event) events;
	VEC(struct perf_id) ids;
	struct table id_index; /* KEY(id, 0) to 1 + an index into ids */

	const char *hostname, *kernel_release, *arch, *command;
	VEC(struct perf_metadata) metadata; /* all of the header as text, these four included */
	VEC(struct perf_build_id) build_ids;
	VEC(struct perf_pmu) pmus;
	VEC(struct perf_thread) threads; /* THREAD_MAP */
	VEC(int32_t) cpus;		 /* CPU_MAP: CPU numbers; -1 is "any" */
	uint32_t lbr_depth;		 /* how many branches a core remembers; 0: not recorded */

	/* From pconv's recorder, at the end of each run. */
	VEC(struct perf_run) runs;
	VEC(struct perf_run_change) changes;
	VEC(struct perf_id_total) totals;

	bool has_wall_offset;
	int64_t wall_offset_ns; /* a timestamp plus this is Unix time */
	struct perf_time_conv time_conv;

	bool has_spe; /* its AUXTRACE records hold Arm SPE's trace */
	struct perf_spe_core spe;
	VEC(struct perf_spe_core) spe_cores; /* by CPU, where it is recorded for each */

	const uint8_t *tracing_data; /* from its magic on; NULL when absent */
	size_t tracing_data_size;
	const char *kallsyms; /* the copy that simpleperf embeds; NULL when absent */

	bool has_mixed_trailers; /* so a trailer cannot be read without knowing its owner */

	struct arena arena;
};

/* An index into ids, or PERF_NO_INDEX. */
static inline uint32_t perf_info_find_id(const struct perf_info *info, uint64_t id)
{
	return table_get(&info->id_index, KEY(id, 0)) - 1;
}
