/* What happened during one run besides its events, so that the numbers can be audited. */
#pragma once

#include "formats/perf/write/records.h"
#include "record/events/event_list.h"
#include "record/watch.h"

struct cpu_time {
	int64_t user_ns, system_ns; /* PERF_UNKNOWN when they are */
};

/* A zeroed one may be freed. */
struct run_log {
	const struct target *target;
	clockid_t clock;
	struct perf_run run;
	struct cpu_time at_start;
	struct number_set online;
	VEC(struct perf_change) changes;
};

/* Just before the events start. */
void run_log_begin(struct run_log *log, const struct target *target, clockid_t clock);
/* `id` is one of the event's, or 0 for all events. */
void run_log_switch(struct run_log *log, uint64_t id, bool is_on);
/* Notes the CPUs that came or went since the last look. */
void run_log_look_at_cpus(struct run_log *log);
/* Just after the events stop. */
void run_log_end(struct run_log *log, struct watch *watch);

bool run_log_has_cpu_changes(const struct run_log *log);
/* Appends the records, which perf reads only if `any_id` is that of an event. */
void run_log_put(const struct run_log *log, struct text *out, uint64_t any_id);
void run_log_free(struct run_log *log);

/* Appends what the events' attrs do not show: the cgroup, the filters, and which are gauges. */
void run_put_settings(const struct event_list *events, const struct target *target,
		      struct text *out, uint64_t any_id);
