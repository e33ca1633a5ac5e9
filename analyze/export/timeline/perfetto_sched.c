/*
 * Perfetto builds its CPU tracks and thread states from ftrace's sched_switch and sched_waking
 * alone, so thread_state is told again in those, whatever it was recorded from.
 */
#include "analyze/export/timeline/perfetto.h"
#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(perfetto_changes_sql, "analyze/export/timeline/perfetto_changes.sql");

/* Field numbers of perfetto_trace.proto. */
enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,

	FTRACE_TIMESTAMP = 1,
	FTRACE_PID = 2,
	FTRACE_SCHED_SWITCH = 4,
	FTRACE_COMMON_FLAGS = 5,
	FTRACE_SCHED_WAKING = 20,

	/* Each is a name, then a tid, then a priority. */
	SWITCH_PREVIOUS_TASK = 1,
	SWITCH_NEXT_TASK = 5,
	WAKING_TASK = 1,

	SWITCH_PREVIOUS_STATE = 4,
	WAKING_TARGET_CPU = 5,
};

enum {
	IDLE = 0,
	IN_HARD_IRQ = 0x08,
	USUAL_PRIORITY = 120, /* we keep none, and without one Perfetto draws a real-time task */
};

/* As in Linux 4.4, which Perfetto assumes of a trace that names no kernel. */
enum task_state {
	TASK_RUNNABLE = 0,
	TASK_SLEEPING = 1,
	TASK_BLOCKED = 2,
	TASK_GONE =
		64, /* also for an unknown state: Perfetto has none, and draws nothing for this */
	TASK_PREEMPTED = 2048,
};

enum change_column {
	CHANGE_TS,
	CHANGE_TURN,
	CHANGE_THREAD_ID,
	CHANGE_CPU,
	CHANGE_STATE,
	CHANGE_WAKER_ID,
	CHANGE_BY_INTERRUPT,
};

struct scheduler {
	struct perfetto *trace;
	struct table running; /* the thread on each CPU */
	struct text fields, event, bundle;
	int64_t ts;
	uint32_t cpu;
};

static void scheduler_free(struct scheduler *scheduler)
{
	table_free(&scheduler->running);
	text_free(&scheduler->fields);
	text_free(&scheduler->event);
	text_free(&scheduler->bundle);
}

static uint32_t tid_of(const struct scheduler *scheduler, uint32_t thread)
{
	return MAX(scheduler->trace->timeline.threads.items[thread].tid, 0);
}

static void add_task(struct scheduler *scheduler, unsigned first_field, uint32_t thread)
{
	protobuf_add_string(&scheduler->fields, first_field,
			    thread == IDLE ? "swapper"
					   : scheduler->trace->timeline.threads.items[thread].name);
	protobuf_add_present(&scheduler->fields, first_field + 1, tid_of(scheduler, thread));
	protobuf_add_present(&scheduler->fields, first_field + 2, USUAL_PRIORITY);
}

static void add_event(struct scheduler *scheduler, unsigned field, uint32_t current)
{
	protobuf_add_present(&scheduler->event, FTRACE_TIMESTAMP, scheduler->ts);
	protobuf_add_present(&scheduler->event, FTRACE_PID, tid_of(scheduler, current));
	protobuf_add_bytes(&scheduler->event, field, &scheduler->fields);
	protobuf_add_present(&scheduler->bundle, BUNDLE_CPU, scheduler->cpu);
	protobuf_add_bytes(&scheduler->bundle, BUNDLE_EVENT, &scheduler->event);
	perfetto_add_packet(scheduler->trace, scheduler->ts, PACKET_FTRACE_EVENTS,
			    &scheduler->bundle);
	text_clear(&scheduler->fields);
	text_clear(&scheduler->event);
}

static uint32_t running_thread(const struct scheduler *scheduler)
{
	return table_get(&scheduler->running, KEY(scheduler->cpu, 0));
}

static void switch_to(struct scheduler *scheduler, uint32_t next, enum task_state state_of_previous)
{
	const uint32_t previous = running_thread(scheduler);

	add_task(scheduler, SWITCH_PREVIOUS_TASK, previous);
	protobuf_add_present(&scheduler->fields, SWITCH_PREVIOUS_STATE,
			     previous == IDLE ? TASK_RUNNABLE : state_of_previous);
	add_task(scheduler, SWITCH_NEXT_TASK, next);
	add_event(scheduler, FTRACE_SCHED_SWITCH, previous);
	if (next == IDLE)
		table_remove(&scheduler->running, KEY(scheduler->cpu, 0));
	else
		table_put(&scheduler->running, KEY(scheduler->cpu, 0), next);
}

/* Only leaving a CPU sets a state, so a thread that is on none takes one for no time. */
static void set_state(struct scheduler *scheduler, uint32_t thread, enum task_state state)
{
	const uint32_t running = running_thread(scheduler);

	if (running != thread)
		switch_to(scheduler, thread, TASK_RUNNABLE);
	switch_to(scheduler, running == thread ? IDLE : running, state);
}

static void wake(struct scheduler *scheduler, uint32_t thread, sqlite3_stmt *change)
{
	const uint32_t waker =
		timeline_thread(&scheduler->trace->timeline, change, CHANGE_WAKER_ID);

	perfetto_thread_track(scheduler->trace, waker);
	add_task(scheduler, WAKING_TASK, thread);
	protobuf_add_present(&scheduler->fields, WAKING_TARGET_CPU, scheduler->cpu);
	protobuf_add_present(&scheduler->event, FTRACE_COMMON_FLAGS,
			     sqlite3_column_int(change, CHANGE_BY_INTERRUPT) ? IN_HARD_IRQ : 0);
	add_event(scheduler, FTRACE_SCHED_WAKING, waker);
}

static enum task_state state_named(const char *name)
{
	static const struct {
		const char *name;
		enum task_state state;
	} states[] = {
		{ "runnable", TASK_RUNNABLE },
		{ "preempted", TASK_PREEMPTED },
		{ "sleeping", TASK_SLEEPING },
		{ "blocked", TASK_BLOCKED },
	};

	for (size_t i = 0; i < COUNT_OF(states); i++)
		if (strcmp(states[i].name, name) == 0)
			return states[i].state;
	return TASK_GONE;
}

bool perfetto_add_scheduling(struct perfetto *trace, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows =
		selection_prepare(trace->timeline.job->selection, perfetto_changes_sql, err);
	AUTO(scheduler_free) struct scheduler scheduler = { .trace = trace };

	while (rows && db_next_row(rows)) {
		const uint32_t thread = timeline_thread(&trace->timeline, rows, CHANGE_THREAD_ID);
		const char *state = db_column_text(rows, CHANGE_STATE);

		scheduler.ts = sqlite3_column_int64(rows, CHANGE_TS);
		scheduler.cpu = (uint32_t)sqlite3_column_int64(rows, CHANGE_CPU);
		perfetto_thread_track(trace, thread);
		if (strcmp(state, "running") == 0)
			switch_to(&scheduler, thread, TASK_GONE);
		else if (strcmp(state, "woken") == 0)
			wake(&scheduler, thread, rows);
		else
			set_state(&scheduler, thread, state_named(state));
		if (!timeline_write_some(&trace->timeline, err))
			return false;
	}
	return rows && db_ended_well(rows, err);
}
