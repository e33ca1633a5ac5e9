#include "decode/model/waits.h"

static struct thread_schedule *schedule_of(struct waits *waits, uint32_t thread)
{
	return vec_slot(&waits->threads, thread - 1);
}

/* The idle task and dead ones are not waiting for anything. */
static bool can_wait(const struct waits *waits, uint32_t thread)
{
	return thread && thread_at(waits->tasks, thread)->tid > 0 &&
	       !thread_at(waits->tasks, thread)->has_exited;
}

static void append(struct waits *waits, const struct absence *absence, uint64_t end,
		   bool has_duration, uint64_t duration)
{
	db_append(waits->loader, _off_cpu, .id = DB_INT(++waits->rows),
		  .recording_id = DB_INT(RECORDING_ID), .source = DB_INT(absence->source),
		  .task_id = DB_INT(absence->task), .cpu = DB_CPU(absence->cpu),
		  .start_ts = DB_TIME(absence->start), .end_ts = DB_TIME(end),
		  .duration = DB_INT_IF(has_duration, duration),
		  .is_preempted = DB_INT_IF(absence->leaving != LEAVING_UNKNOWN,
					    absence->leaving == LEAVING_PREEMPTED),
		  .stack_id = DB_ID(absence->stack));
}

/* `end` is 0 when the thread's return was not seen. */
static void end_absence(struct waits *waits, struct absence *absence, uint64_t end)
{
	if (absence->task)
		append(waits, absence, end, absence->start && end >= absence->start,
		       end - absence->start);
	absence->task = 0;
}

static void begin_absence(struct waits *waits, struct moment moment, struct absence absence)
{
	struct absence *current = &schedule_of(waits, moment.thread)->current;

	end_absence(waits, current, 0);
	absence.task = tasks_task(waits->tasks, moment.thread);
	absence.cpu = moment.cpu;
	absence.start = moment.time;
	*current = absence;
}

void waits_add_switch(struct waits *waits, struct moment moment, struct context_switch change)
{
	const bool is_out = change.is_out;
	const enum leaving leaving = change.leaving;
	const uint32_t task = moment.thread ? tasks_task(waits->tasks, moment.thread) : 0;

	db_append(waits->loader, _switch, .id = DB_INT(++waits->switch_rows),
		  .recording_id = DB_INT(RECORDING_ID), .ts = DB_TIME(moment.time),
		  .cpu = DB_CPU(moment.cpu), .task_id = DB_ID(task), .is_out = DB_INT(is_out),
		  .is_preempted =
			  DB_INT_IF(leaving != LEAVING_UNKNOWN, leaving == LEAVING_PREEMPTED),
		  .other_pid = DB_INT_IF(change.has_other, change.other_pid),
		  .other_tid = DB_INT_IF(change.has_other, change.other_tid));
	if (!moment.thread)
		return;

	struct thread_schedule *schedule = schedule_of(waits, moment.thread);
	const struct absence announced = schedule->announced;

	schedule->announced = (struct absence){ 0 };
	if (!is_out)
		end_absence(waits, &schedule->current, moment.time);
	else if (can_wait(waits, moment.thread))
		begin_absence(waits, moment,
			      (struct absence){ .source = OFF_CPU_SWITCH,
						.stack = announced.stack,
						.leaving = leaving ?: announced.leaving });
}

void waits_add_switch_sample(struct waits *waits, struct moment moment,
			     const struct switch_sample *sample)
{
	const struct absence absence = { .source = OFF_CPU_SCHED_SWITCH,
					 .stack = sample->stack,
					 .leaving = sample->leaving };

	if (waits->has_switches) {
		if (moment.thread)
			schedule_of(waits, moment.thread)->announced = absence;
		return;
	}
	if (!sample->is_sched_switch)
		return;
	if (can_wait(waits, moment.thread)) {
		begin_absence(waits, moment, absence);
		if (sample->has_prev)
			table_put(&waits->thread_of_global_tid, KEY(sample->prev_tid, 0),
				  moment.thread);
	}
	const uint32_t arriving =
		sample->has_next ? table_get(&waits->thread_of_global_tid, KEY(sample->next_tid, 0))
				 : 0;

	if (arriving)
		end_absence(waits, &schedule_of(waits, arriving)->current, moment.time);
}

void waits_add_timed(struct waits *waits, struct moment moment, struct timed_wait wait)
{
	if (!moment.thread)
		return;
	const struct absence absence = {
		.source = moment.time ? OFF_CPU_BPF : OFF_CPU_BPF_TOTAL,
		.task = tasks_task(waits->tasks, moment.thread),
		.stack = wait.stack,
		.leaving = LEAVING_SLEEPS,
		.cpu = NO_CPU,
		.start = moment.time > wait.duration ? moment.time - wait.duration : 0,
	};

	append(waits, &absence, moment.time, wait.has_duration, wait.duration);
}

void waits_finish(struct waits *waits)
{
	vec_each(schedule, &waits->threads)
		end_absence(waits, &schedule->current, 0);
}

void waits_free(struct waits *waits)
{
	vec_free(&waits->threads);
	table_free(&waits->thread_of_global_tid);
}
