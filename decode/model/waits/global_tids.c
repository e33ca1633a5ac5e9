#include "decode/model/waits/global_tids.h"

static uint32_t add_handle(struct global_tids *tids, int64_t tid)
{
	vec_push(&tids->list, { .tid = tid });
	table_put(&tids->latest, KEY(tid, 0), (uint32_t)tids->list.count);
	return (uint32_t)tids->list.count;
}

uint32_t global_tids_handle(struct global_tids *tids, int64_t tid)
{
	const uint32_t handle = table_get(&tids->latest, KEY(tid, 0));
	const uint32_t thread = global_tids_thread(tids, handle);

	if (tid <= 0)
		return 0;
	/* The tid of a thread that has exited may be another's by now. */
	return handle && !(thread && thread_at(tids->tasks, thread)->has_exited)
		       ? handle
		       : add_handle(tids, tid);
}

uint32_t global_tids_learn(struct global_tids *tids, int64_t tid, uint32_t thread)
{
	const int32_t own_tid = thread ? thread_at(tids->tasks, thread)->tid : 0;
	uint32_t handle = table_get(&tids->latest, KEY(tid, 0));
	const uint32_t known = global_tids_thread(tids, handle);

	if (own_tid < 0)
		return known ?: thread;
	tids->has_namespace |= thread && own_tid != tid;
	if (own_tid && known != thread) {
		handle = handle && !known ? handle : add_handle(tids, tid);
		tids->list.items[handle - 1].thread = thread;
	}
	return thread;
}

/* A thread that never took such a sample can still be found, unless its tid is a namespace's. */
void global_tids_settle(struct global_tids *tids)
{
	if (tids->has_namespace || !tids->list.count)
		return;
	for (uint32_t id = (uint32_t)tids->tasks->threads.count; id; id--) {
		const uint32_t handle =
			table_get(&tids->latest, KEY(thread_at(tids->tasks, id)->tid, 0));

		if (handle && !global_tids_thread(tids, handle))
			tids->list.items[handle - 1].thread = id;
	}
}

void global_tids_free(struct global_tids *tids)
{
	vec_free(&tids->list);
	table_free(&tids->latest);
}
