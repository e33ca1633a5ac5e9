/* pconv record: from options to a finished recording. */
#pragma once

#include "record/events/sampling.h"

struct record_options {
	struct target_options target;
	struct sampling_options sampling;
	const char *output;
	const char *control;	   /* as for control_open() */
	const char *cache;	   /* where to keep the sampled binaries; NULL for nowhere */
	char *const *command_line; /* for the header */
	size_t ring_size;	   /* 0: the usual */
	size_t threads;
	int compression_level; /* 0: none */
	uint64_t delay_ms;     /* after which paused events start; 0: never */
	notice_fn *notice;
};

struct record_summary {
	uint64_t samples, lost, throttles, bytes;
	int status; /* the command's, or 0 */
};

/* Takes over the process's signals for good. An empty list of events gets the default. */
bool record_run(const struct record_options *options, struct event_list *events,
		struct record_summary *summary, struct error *err);
