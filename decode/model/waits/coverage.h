/* How much of the scheduler's work a recording shows, and so what its silences mean. */
#pragma once

#include "base/diag.h"
#include "decode/model/waits/waits.h"

/* As _off_cpu.source stores them. */
enum wait_source {
	SOURCE_SWITCH,
	SOURCE_SCHED_SWITCH,
	SOURCE_BPF,
	SOURCE_BPF_TOTAL,
	SOURCE_NONE,
};

struct coverage {
	enum wait_source source; /* the one that times the waits, so that none counts twice */
	uint64_t start, end;
	bool follows_threads;	    /* a thread that it watches cannot get a CPU unseen */
	bool is_whole_machine;	    /* it watches every thread, and has missed no switch */
	uint64_t all_wakeups_since; /* UINT64_MAX if some may be missing throughout */
	bool sees_busy_threads;	    /* even one that never leaves its CPU */
	struct table targets;	    /* the tids that it was asked to watch */
};

/* `records` spans every record, and `samples` the samples. Completes the gaps of `waits`. */
struct coverage coverage_find(struct waits *waits, const struct streams *streams,
			      const struct watch *watch, struct time_span samples,
			      struct time_span records, struct diags *diags);
void coverage_free(struct coverage *coverage);
