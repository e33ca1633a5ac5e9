/* perf_event_open: what this kernel allows, and why it refuses. */
#pragma once

#include "record/events/event_list.h"
#include "record/machine/system.h"

struct kernel_abilities {
	bool shows_kernel; /* to this user */
	bool counts_lost, gives_build_ids, reports_symbols, inherits_group_reads;
	bool splits_weights;
};

/* A descriptor, or -1 with errno. */
int kernel_open_event(const struct perf_attr *attr, int32_t tid, int32_t cpu, int leader_fd);
/* The same for the tasks of the cgroup whose directory this is. */
int kernel_open_in_cgroup(const struct perf_attr *attr, const char *cgroup, int32_t cpu,
			  int leader_fd);
/* Fails if no event can be limited to that cgroup. A lack of permission is left to the events. */
bool kernel_probe_cgroup(const char *cgroup, int32_t cpu, struct error *err);
/* Whether the event can be opened on this process. */
bool kernel_accepts(const struct perf_attr *attr);
/* Also true of one that is still exiting. Keeps errno. */
bool kernel_has_task_ended(int32_t tid);

/* Asks by trying, since distributions backport. False if no event at all can be opened. */
bool kernel_probe(struct kernel_abilities *abilities, struct error *err);
/*
 * Keeps events to user code where the kernel is closed, unless they name their modes, and takes
 * the core type out of their configs where the kernel goes by the CPU alone.
 */
void kernel_fit_events(const struct kernel_abilities *abilities, struct event_list *events,
		       notice_fn *notice);

struct refused_event {
	const struct event *event;
	int32_t tid, cpu;
	size_t position; /* in its group */
	int number;	 /* errno */
};

/* Whether the PMU has no such counter at all, whatever its modifiers, group and rate. */
bool kernel_lacks_event(const struct refused_event *refused);
/* Gives the cause and the cure. Always false. */
bool kernel_explain(const struct refused_event *refused, struct error *err);
