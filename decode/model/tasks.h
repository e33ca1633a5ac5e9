/* Processes and threads, one for each lifetime. Ids are 1-based, and are those of the rows. */
#pragma once

#include "base/table.h"
#include "base/vec.h"
#include "decode/model/code/address_space.h"
#include "decode/model/facts.h"
#include "formats/db/loader.h"

struct process {
	int32_t pid;
	uint32_t parent;
	const char *name;
	uint64_t start_ts, end_ts; /* 0: unknown */
	uint32_t live_threads;
	bool has_lost_leader;
	bool is_replaced; /* by a later process with its pid */
	struct space space;
	uint32_t anonymous_dso; /* of its generated code since the last exec */
};

struct thread {
	int32_t pid, tid;
	uint32_t process, creator;
	uint32_t task; /* its row under the present name; 0 until something needs it */
	bool has_exited;
	const char *name;
	uint64_t start_ts, end_ts;
	uint64_t samples;
};

struct task {
	uint32_t thread;
	const char *name;
};

/* A zeroed one is empty. */
struct tasks {
	bool lacks_pids, lacks_tids;
	VEC(struct process *) processes; /* which never move */
	VEC(struct thread) threads;
	VEC(struct task) tasks;
	struct table process_of_pid, thread_of_ids;
	struct space_pool spaces;
	struct arena arena;
};

static inline struct thread *thread_at(const struct tasks *tasks, uint32_t id)
{
	return &tasks->threads.items[id - 1];
}

static inline struct process *process_at(const struct tasks *tasks, uint32_t id)
{
	return tasks->processes.items[id - 1];
}

static inline struct process *process_of(const struct tasks *tasks, uint32_t thread)
{
	return process_at(tasks, thread_at(tasks, thread)->process);
}

/* The thread that has these ids now, or 0. */
static inline uint32_t tasks_find_thread(const struct tasks *tasks, int32_t pid, int32_t tid)
{
	return table_get(&tasks->thread_of_ids, KEY(pid, tid));
}

/* These make what they do not find. */
uint32_t tasks_process(struct tasks *tasks, int32_t pid);
uint32_t tasks_thread(struct tasks *tasks, int32_t pid, int32_t tid);
uint32_t tasks_task(struct tasks *tasks, uint32_t thread);

void tasks_fork(struct tasks *tasks, const struct fork *fork);
void tasks_rename(struct tasks *tasks, int32_t pid, int32_t tid, const char *name, bool is_exec);
void tasks_exit(struct tasks *tasks, int32_t pid, int32_t tid, uint64_t time);

void tasks_store(const struct tasks *tasks, struct db_loader *loader);
void tasks_free(struct tasks *tasks);
