/* pconv stat: counts events over one or more runs. */
#pragma once

#include "record/events/event_list.h"
#include "record/target.h"

/* One event over one stretch of time, summed over threads and CPUs. */
struct count {
	uint64_t value, enabled, running; /* as the kernel gives them */
	double estimate; /* the value, scaled up for time without a counter; NAN if it never had one
			  */
};

/* What one counter adds to a count. */
struct count_part {
	uint32_t event;
	int32_t cpu, tid; /* -1 for any */
	uint64_t value, enabled, running;
};

struct count_parts {
	struct count_part *items;
	size_t count, capacity;
};

/* One run or one interval: a count for each event of the list, absent ones included. */
struct count_round {
	uint64_t elapsed_ns; /* since the run began */
	struct count *counts;
	double user_ns, system_ns; /* of a whole run's command; NAN without one */
};

struct count_options {
	struct target_options target;
	uint32_t runs;
	uint64_t interval_ms;	   /* 0: none */
	const char *output;	   /* NULL: none */
	char *const *command_line; /* for the header */
	bool frees_output;	   /* as for workload_fork() */
	notice_fn *notice;
	void (*show_interval)(const struct event_list *events, const struct count_round *interval,
			      void *context);
	/* Corrects the estimates, which start as the values. */
	void (*scale)(const struct event_list *events, const struct count_parts *parts,
		      struct count *counts, void *context);
	void *context;
};

struct count_results {
	VEC(struct count_round) runs;
	bool is_cpu_wide;
	int status; /* of the first run that failed, or 0 */
};

/* Takes over the process's signals for good. An empty list of events gets the usual ones. */
bool count_run(const struct count_options *options, struct event_list *events,
	       struct count_results *results, struct error *err);
void count_results_free(struct count_results *results);

struct count_statistics {
	double mean;	      /* NAN if any run lacks a value */
	double deviation;     /* the sample standard deviation; NAN for one run */
	double raw_mean;      /* unscaled */
	double running_share; /* of the enabled time; NAN if there was none */
};

#define COUNT_ELAPSED SIZE_MAX
#define COUNT_USER (SIZE_MAX - 1)
#define COUNT_SYSTEM (SIZE_MAX - 2)

/* Of one event, or of one of those three times, in nanoseconds. */
struct count_statistics count_statistics(const struct count_round *rounds, size_t count,
					 size_t event);
