/* What to measure: a command, running tasks, or everything on some CPUs. */
#pragma once

#include "base/error.h"
#include "record/machine/system.h"
#include "record/number_set.h"

/* As on the command line. NULL is absent. */
struct target_options {
	const char *cpus, *pids, *tids, *cgroup;
	bool is_system_wide;
	char *const *command;
};

enum target_kind {
	TARGET_COMMAND,
	TARGET_TASKS,
	TARGET_CPUS,
};

struct target {
	enum target_kind kind;
	struct number_set online, cpus;
	struct number_set pids;	      /* of the processes that the threads are in */
	struct number_set whole_pids; /* those of them that -p names */
	struct number_set threads;    /* -1 alone for TARGET_CPUS; grows as counters open */
	char *cgroup;		      /* the directory that TARGET_CPUS is limited to, or NULL */
	bool is_whole_processes;      /* -p alone */
	bool is_cpu_subset;
};

bool target_resolve(struct target *target, const struct target_options *options, notice_fn *notice,
		    struct error *err);
/* Adds to `threads` those that the processes of -p have now. */
void target_list_threads(const struct target *target, struct number_set *threads);
bool target_has_new_threads(const struct target *target);
/* Makes a command's process the one thread of TARGET_COMMAND. */
void target_set_command(struct target *target, int32_t pid);
void target_free(struct target *target);

bool target_online_cpus(struct number_set *cpus, struct error *err);
