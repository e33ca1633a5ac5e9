/* Waits for whatever ends a measurement: a signal, the command, or the processes attached to. */
#pragma once

#include "record/target.h"
#include "record/workload.h"

#include <poll.h>

#define WATCH_FOREVER UINT64_MAX

enum {
	WATCH_OTHERS = 2,
};

struct watch {
	struct inheritance inheritance;
	struct workload workload;
	VEC(struct pollfd) fds; /* the others, signals, then one for each process */
	size_t live_processes;
	int signal; /* the one that asked for the end, or 0 */
	bool is_signal_from_terminal;
};

enum watch_news {
	WATCH_DEADLINE,
	WATCH_OTHER, /* see `revents` */
	WATCH_ENDED,
};

/*
 * From here on the process takes its signals only through the watch, and may open as many files
 * as it is allowed to. Call this before starting any thread. Close it even after a failure.
 */
bool watch_open(struct watch *watch, const struct target *target, struct error *err);
void watch_close(struct watch *watch);

/* Waits also for `others`, of which any may be -1. The deadline is on CLOCK_MONOTONIC. */
enum watch_news watch_wait(struct watch *watch, uint64_t deadline,
			   struct pollfd others[WATCH_OTHERS]);

/* Makes sure that a write to a pipe which nobody reads cannot keep a signal from ending us. */
void watch_allow_interruption(const struct watch *watch);

/* Asks a command that still runs to end, and waits a little. Gives the status to exit with. */
int watch_end_workload(struct watch *watch, notice_fn *notice);
