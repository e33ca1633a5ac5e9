#include "decode/model/waits/waits.h"

struct thread_schedule *waits_thread(struct waits *waits, uint32_t thread)
{
	return vec_slot(&waits->threads, thread - 1);
}

struct cpu_schedule *waits_cpu(struct waits *waits, int64_t cpu)
{
	const uint32_t id = table_get(&waits->cpu_index, KEY(cpu, 0));

	if (id)
		return &waits->cpus.items[id - 1];
	vec_push(&waits->cpus, { .cpu = cpu });
	table_put(&waits->cpu_index, KEY(cpu, 0), (uint32_t)waits->cpus.count);
	return &waits->cpus.items[waits->cpus.count - 1];
}

static void add_entry(struct waits *waits, struct moment moment, struct entry entry)
{
	entry.time = moment.time;
	entry.cpu = (int32_t)moment.cpu;
	if (moment.thread) {
		struct thread_schedule *schedule = waits_thread(waits, moment.thread);

		entry.task = tasks_task(waits->tasks, moment.thread);
		entry.has_exited = thread_at(waits->tasks, moment.thread)->has_exited;
		if (entry.kind != ENTRY_WAKES && entry.kind != ENTRY_ARRIVES)
			schedule->first_task = schedule->first_task ?: entry.task;
		schedule->has_entries |= entry.kind != ENTRY_WAKES;
	}
	if (moment.time)
		waits_cpu(waits, moment.cpu)->last_time = moment.time;
	span_include(&waits->span, moment.time);
	journal_add(&waits->journal, &entry);
}

/* A negative tid is that of a thread which has lost its ids in exiting. */
static void note_handover(struct waits *waits, int64_t cpu, int64_t tid, int64_t next_tid)
{
	struct cpu_schedule *schedule = waits_cpu(waits, cpu);

	waits->has_missed_switch |= schedule->has_switched && tid >= 0 && schedule->next_tid >= 0 &&
				    tid != schedule->next_tid;
	schedule->has_switched = true;
	schedule->next_tid = next_tid;
}

void waits_add_switch(struct waits *waits, struct moment moment, struct context_switch change)
{
	const enum leaving leaving = change.leaving;
	const uint32_t task = moment.thread ? tasks_task(waits->tasks, moment.thread) : 0;

	db_append(
		waits->loader, _switch, .id = DB_INT(++waits->switch_rows),
		.recording_id = DB_INT(RECORDING_ID), .ts = DB_TIME(moment.time),
		.cpu = DB_CPU(moment.cpu), .task_id = DB_ID(task), .is_out = DB_INT(change.is_out),
		.is_preempted = DB_INT_IF(leaving != LEAVING_UNKNOWN, leaving == LEAVING_PREEMPTED),
		.other_pid = DB_INT_IF(change.has_other, change.other_pid),
		.other_tid = DB_INT_IF(change.has_other, change.other_tid));
	if (!moment.thread)
		return;

	struct thread_schedule *schedule = waits_thread(waits, moment.thread);
	const struct entry entry = { .kind = change.is_out ? ENTRY_LEAVES : ENTRY_ARRIVES,
				     .stack = schedule->announced_stack,
				     .leaving = schedule->announced_leaving ?: leaving };

	schedule->announced_stack = 0;
	schedule->announced_leaving = LEAVING_UNKNOWN;
	waits->is_cpu_wide |= change.has_other;
	if (change.has_other && change.is_out)
		note_handover(waits, moment.cpu, thread_at(waits->tasks, moment.thread)->tid,
			      change.other_tid);
	add_entry(waits, moment, entry);
}

void waits_add_switch_sample(struct waits *waits, struct moment moment,
			     const struct switch_sample *sample)
{
	if (sample->has_prev)
		global_tids_learn(&waits->tids, sample->prev_tid, moment.thread);
	if (waits->has_switches && moment.thread) {
		struct thread_schedule *schedule = waits_thread(waits, moment.thread);

		schedule->announced_stack = sample->stack ?: schedule->announced_stack;
		schedule->announced_leaving = sample->leaving ?: schedule->announced_leaving;
	}
	if (waits->has_switches || !sample->is_sched_switch)
		return;
	waits->handovers++;
	waits->is_cpu_wide |= sample->has_prev && !sample->prev_tid;
	if (sample->has_prev && sample->has_next)
		note_handover(waits, moment.cpu, sample->prev_tid, sample->next_tid);
	add_entry(waits, moment,
		  (struct entry){ .kind = ENTRY_HANDS_OVER,
				  .stack = sample->stack,
				  .leaving = sample->leaving,
				  .other = global_tids_handle(
					  &waits->tids, sample->has_next ? sample->next_tid : 0) });
}

void waits_add_wakeup(struct waits *waits, struct moment moment, const struct wakeup *wakeup)
{
	moment.thread = global_tids_learn(&waits->tids, wakeup->current_tid, moment.thread);
	waits->wakeups++;
	add_entry(waits, moment,
		  (struct entry){ .kind = ENTRY_WAKES,
				  .stack = wakeup->stack,
				  /* The idle task wakes others only on an interrupt's behalf. */
				  .context = wakeup->current_tid ? wakeup->context : WAKING_IN_IRQ,
				  .other = global_tids_handle(&waits->tids, wakeup->woken_tid) });
}

void waits_add_timed(struct waits *waits, struct moment moment, const struct timed_wait *wait)
{
	const bool is_sum = wait->is_sum || !moment.time;

	if (!moment.thread)
		return;
	waits->sums += is_sum;
	waits->timed_waits += !is_sum;
	if (!is_sum && wait->duration < moment.time)
		span_include(&waits->span, moment.time - wait->duration);
	add_entry(waits, (struct moment){ moment.thread, NO_CPU, is_sum ? 0 : moment.time },
		  (struct entry){ .kind = is_sum ? ENTRY_WAITED_IN_ALL : ENTRY_WAITED,
				  .stack = wait->stack,
				  .leaving = wait->leaving,
				  .duration = wait->duration,
				  .count = (uint32_t)MIN(wait->count, UINT32_MAX),
				  .has_duration = wait->has_duration,
				  .is_open_start = wait->is_open_start,
				  .is_open_end = wait->is_open_end });
}

/* What a buffer dropped came after the last entry that it kept, and before its report. */
void waits_add_loss(struct waits *waits, const struct loss *loss)
{
	if (loss->kind != LOSS_RING)
		return;
	struct cpu_schedule *own = waits_cpu(waits, loss->cpu);
	uint64_t from = own->last_time;

	own->lost_in_ring += loss->count;
	if (loss->cpu == NO_CPU)
		vec_each(other, &waits->cpus)
			if (other->last_time && (!from || other->last_time < from))
				from = other->last_time;
	gaps_add(&waits->gaps, loss->cpu, from, loss->time ?: UINT64_MAX);
}

void waits_free(struct waits *waits)
{
	journal_free(&waits->journal);
	global_tids_free(&waits->tids);
	vec_free(&waits->gaps);
	vec_free(&waits->threads);
	vec_each(cpu, &waits->cpus)
		vec_free(&cpu->turns);
	vec_free(&waits->cpus);
	table_free(&waits->cpu_index);
}
