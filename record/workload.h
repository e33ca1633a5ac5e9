/* The command being measured: forked first, so that events can be opened on it before it runs. */
#pragma once

#include "base/error.h"

#include <signal.h>
#include <sys/resource.h>

enum {
	STATUS_SIGNAL_BASE = 128,
};

/* What the recorder changes about its own process, and a command must get back. */
struct inheritance {
	sigset_t signal_mask;
	struct rlimit open_files;
};

/* A zeroed one is none. */
struct workload {
	pid_t pid;
	const char *name;
	int channel; /* open until it runs */
	bool is_held, has_ended;
	int status;	     /* as a shell gives it: 128 + N after signal N */
	int signal;	     /* that ended it, or 0 */
	struct rusage usage; /* its own, and that of the descendants that were waited for */
};

/* `frees_output` sends its standard output to standard error. */
bool workload_fork(struct workload *workload, char *const *command, bool frees_output,
		   const struct inheritance *inheritance, struct error *err);
/* Lets it run, and waits to hear whether it could. */
bool workload_start(struct workload *workload, struct error *err);
/* Collects its status if it has ended. */
bool workload_has_ended(struct workload *workload);
/* Ends one that was never started. */
void workload_cancel(struct workload *workload);
