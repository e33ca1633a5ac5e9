/*
 * What pconv's recorder adds to a perf.data, so that its numbers can be audited. perf refuses
 * unknown records, and in a pipe unknown features, but passes over an EVENT_UPDATE of an unknown
 * kind. Each structure here is the body of one: 64-bit words, to which later releases may add.
 */
#pragma once

#include <stdint.h>

#define PERF_UNKNOWN (-1)

enum audit_update {
	UPDATE_RUN = 0x70630000, /* "pc" */
	UPDATE_CHANGE,		 /* of the run before it */
	UPDATE_TOTAL,		 /* of the record's id */
	UPDATE_METADATA,	 /* a key and a value, each ending in a NUL */
};

enum perf_target {
	PERF_TARGET_COMMAND,
	PERF_TARGET_TASKS,
	PERF_TARGET_CPUS,
	PERF_TARGET_CGROUP,
};

/* docs/schema.md describes these three, as the views run, run_change and stream_total. */
struct perf_run {
	int64_t start, end;
	int64_t target; /* enum perf_target */
	int64_t was_interrupted;
	int64_t pid, exit_status, signal, user_ns, system_ns; /* of the command */
	int64_t target_user_ns, target_system_ns;
};

enum perf_change_kind {
	CHANGE_CPU_ONLINE,
	CHANGE_CPU_OFFLINE,
	CHANGE_ENABLED,
	CHANGE_DISABLED,
};

struct perf_change {
	int64_t time;
	int64_t kind; /* enum perf_change_kind */
	int64_t cpu;
	uint64_t id; /* of the one event that was switched, or 0 */
};

struct perf_total {
	uint64_t value, enabled, running;
};
