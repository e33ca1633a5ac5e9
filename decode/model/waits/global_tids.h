/*
 * Tracepoints name a thread by its tid outside any pid namespace, and may do so before the thread
 * has shown itself. So such a name becomes a handle, whose thread is looked up at the end.
 */
#pragma once

#include "decode/model/tasks.h"

struct global_tid {
	int64_t tid;
	uint32_t thread; /* 0 until one is known */
};

struct global_tids {
	struct tasks *tasks;
	VEC(struct global_tid) list; /* by handle, from 1 */
	struct table latest;
	bool has_namespace;
};

/* 0 for the idle task. */
uint32_t global_tids_handle(struct global_tids *tids, int64_t tid);
/* `thread` took a sample as `tid`. Returns it, or who it was if it has lost its ids in exiting. */
uint32_t global_tids_learn(struct global_tids *tids, int64_t tid, uint32_t thread);
void global_tids_settle(struct global_tids *tids);
void global_tids_free(struct global_tids *tids);

static inline uint32_t global_tids_thread(const struct global_tids *tids, uint32_t handle)
{
	return handle ? tids->list.items[handle - 1].thread : 0;
}
