#include "decode/model/tasks.h"

#include "decode/model/rows.h"

enum {
	IDLE_PID = 0,
	DEAD_TASK = -1, /* what the kernel reports once a task's ids are released */
};

static uint32_t add_process(struct tasks *tasks, int32_t pid)
{
	struct process *process = arena_alloc(&tasks->arena, sizeof(*process));

	process->pid = pid;
	process->name = pid == IDLE_PID ? "swapper" : NULL;
	process->space = space_new(&tasks->spaces);
	vec_push(&tasks->processes, process);
	table_put(&tasks->process_of_pid, KEY(pid, 0), (uint32_t)tasks->processes.count);
	return (uint32_t)tasks->processes.count;
}

uint32_t tasks_process(struct tasks *tasks, int32_t pid)
{
	return table_get(&tasks->process_of_pid, KEY(pid, 0)) ?: add_process(tasks, pid);
}

static uint32_t add_thread(struct tasks *tasks, uint32_t process_id, int32_t tid)
{
	struct process *process = process_at(tasks, process_id);

	process->live_threads += tid != DEAD_TASK;
	vec_push(&tasks->threads, { .pid = process->pid,
				    .tid = tid,
				    .process = process_id,
				    .name = process->pid == IDLE_PID ? process->name : NULL });
	table_put(&tasks->thread_of_ids, KEY(process->pid, tid), (uint32_t)tasks->threads.count);
	return (uint32_t)tasks->threads.count;
}

uint32_t tasks_thread(struct tasks *tasks, int32_t pid, int32_t tid)
{
	const uint32_t id = tasks_find_thread(tasks, pid, tid);

	if (LIKELY(id && !process_at(tasks, thread_at(tasks, id)->process)->is_replaced))
		return id;
	return add_thread(tasks, tasks_process(tasks, pid), tid);
}

uint32_t tasks_task(struct tasks *tasks, uint32_t thread_id)
{
	struct thread *thread = thread_at(tasks, thread_id);

	if (UNLIKELY(!thread->task)) {
		vec_push(&tasks->tasks, { thread_id, thread->name });
		thread->task = (uint32_t)tasks->tasks.count;
	}
	return thread->task;
}

static uint32_t replace_process(struct tasks *tasks, int32_t pid)
{
	const uint32_t old = table_get(&tasks->process_of_pid, KEY(pid, 0));

	if (old)
		process_at(tasks, old)->is_replaced = true;
	return add_process(tasks, pid);
}

static void describe_existing(struct tasks *tasks, const struct fork *fork)
{
	const uint32_t id = tasks_thread(tasks, fork->pid, fork->tid);

	if (fork->pid != fork->parent_pid) {
		const uint32_t parent = tasks_process(tasks, fork->parent_pid);

		process_at(tasks, thread_at(tasks, id)->process)->parent = parent;
	} else if (!thread_at(tasks, id)->name) {
		thread_at(tasks, id)->name = process_at(tasks, thread_at(tasks, id)->process)->name;
	}
}

void tasks_fork(struct tasks *tasks, const struct fork *fork)
{
	if (fork->was_running) {
		describe_existing(tasks, fork);
		return;
	}
	const uint32_t creator_id = tasks_thread(tasks, fork->parent_pid, fork->parent_tid);
	const struct thread creator = *thread_at(tasks, creator_id);
	uint32_t process_id = creator.process;

	if (fork->pid != fork->parent_pid && fork->pid == fork->tid) {
		process_id = replace_process(tasks, fork->pid);
		struct process *child = process_at(tasks, process_id);

		child->parent = creator.process;
		child->name = child->name ?: creator.name;
		child->start_ts = fork->time;
		child->space =
			space_fork(&tasks->spaces, &process_at(tasks, creator.process)->space);
	} else if (fork->pid != fork->parent_pid) {
		/* Old kernels name the process's parent, not the thread's creator. */
		process_id = tasks_process(tasks, fork->pid);
	}
	struct thread *thread = thread_at(tasks, add_thread(tasks, process_id, fork->tid));

	thread->creator = creator_id;
	thread->name =
		process_id == creator.process ? creator.name : process_at(tasks, process_id)->name;
	thread->start_ts = fork->time;
}

void tasks_rename(struct tasks *tasks, int32_t pid, int32_t tid, const char *name, bool is_exec)
{
	uint32_t id = tasks_thread(tasks, pid, tid);

	/*
	 * The dead take no new name. Either a sibling called exec and took over the leader's tid,
	 * or the ids were reused and the fork is missing.
	 */
	if (thread_at(tasks, id)->has_exited) {
		uint32_t process_id = thread_at(tasks, id)->process;

		if (!process_at(tasks, process_id)->live_threads)
			process_id = replace_process(tasks, pid);
		id = add_thread(tasks, process_id, tid);
	}
	struct thread *thread = thread_at(tasks, id);
	struct process *process = process_at(tasks, thread->process);

	if (!thread->name) {
		/* As in perf report, a thread's first name covers its samples so far. */
		thread->name = arena_strdup(&tasks->arena, name);
		if (thread->task)
			tasks->tasks.items[thread->task - 1].name = thread->name;
	} else if (strcmp(thread->name, name) != 0 || is_exec) {
		thread->name = arena_strdup(&tasks->arena, name);
		thread->task = 0;
	}
	if (pid == tid)
		process->name = thread->name;
	if (is_exec) {
		process->space = space_new(&tasks->spaces);
		process->anonymous_dso = 0;
		process->live_threads = 1;
	}
}

void tasks_exit(struct tasks *tasks, int32_t pid, int32_t tid, uint64_t time)
{
	struct thread *thread = thread_at(tasks, tasks_thread(tasks, pid, tid));
	struct process *process = process_at(tasks, thread->process);

	if (thread->has_exited)
		return;
	thread->has_exited = true;
	thread->end_ts = time;
	process->live_threads -= process->live_threads > 0;
	process->has_lost_leader |= pid == tid;
	if (!process->live_threads && process->has_lost_leader)
		process->end_ts = time;
}

void tasks_store(const struct tasks *tasks, struct db_loader *loader)
{
	for (uint32_t id = 1; id <= tasks->processes.count; id++) {
		const struct process *process = process_at(tasks, id);

		db_insert(loader, _process, .id = DB_INT(id), .recording_id = DB_INT(RECORDING_ID),
			  .pid = DB_INT_IF(!tasks->lacks_pids, process->pid),
			  .parent_id = DB_ID(process->parent), .name = DB_BYTES(process->name),
			  .start_ts = DB_TIME(process->start_ts),
			  .end_ts = DB_TIME(process->end_ts));
	}
	vec_each(thread, &tasks->threads)
		db_insert(loader, _thread, .id = DB_INT(ID_OF(thread, &tasks->threads)),
			  .process_id = DB_INT(thread->process),
			  .tid = DB_INT_IF(!tasks->lacks_tids, thread->tid),
			  .name = DB_BYTES(thread->name), .start_ts = DB_TIME(thread->start_ts),
			  .end_ts = DB_TIME(thread->end_ts), .creator_id = DB_ID(thread->creator),
			  .samples = DB_INT(thread->samples));
	vec_each(task, &tasks->tasks) {
		const struct thread *thread = thread_at(tasks, task->thread);

		db_insert(loader, _task, .id = DB_INT(ID_OF(task, &tasks->tasks)),
			  .thread_id = DB_INT(task->thread),
			  .pid = DB_INT_IF(!tasks->lacks_pids, thread->pid),
			  .tid = DB_INT_IF(!tasks->lacks_tids, thread->tid),
			  .comm = DB_BYTES(task->name));
	}
}

void tasks_free(struct tasks *tasks)
{
	vec_free(&tasks->processes);
	vec_free(&tasks->threads);
	vec_free(&tasks->tasks);
	table_free(&tasks->process_of_pid);
	table_free(&tasks->thread_of_ids);
	arena_free(&tasks->spaces.nodes);
	arena_free(&tasks->arena);
}
