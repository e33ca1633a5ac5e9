#include "decode/model/off_cpu.h"

#include "decode/perf/kernel_release.h"
#include "decode/perf/order.h"

enum {
	/* In sched_switch's prev_state; a higher bit marks preemption, and moves between kernels.
	 */
	NOT_RUNNABLE_STATES = 0xff,
};

static const struct diag_kind ids_exchanged = { "offcpu_ids_exchanged", SEVERITY_INFO };

static struct thread_schedule *schedule_of(struct off_cpu *off_cpu, uint32_t thread)
{
	return vec_slot(&off_cpu->threads, thread - 1);
}

/* The idle task and dead ones are not waiting for anything. */
static bool can_wait(const struct off_cpu *off_cpu, uint32_t thread)
{
	return thread && thread_at(off_cpu->tasks, thread)->tid > 0 &&
	       !thread_at(off_cpu->tasks, thread)->has_exited;
}

static void append(struct off_cpu *off_cpu, const struct absence *absence, uint64_t end,
		   bool has_duration, uint64_t duration)
{
	db_append(off_cpu->loader, _off_cpu, .id = DB_INT(++off_cpu->rows),
		  .recording_id = DB_INT(RECORDING_ID), .source = DB_INT(absence->source),
		  .task_id = DB_INT(absence->task), .cpu = DB_CPU(absence->cpu),
		  .start_ts = DB_TIME(absence->start), .end_ts = DB_TIME(end),
		  .duration = DB_INT_IF(has_duration, duration),
		  .is_preempted = DB_INT_IF(absence->leaving != LEAVING_UNKNOWN,
					    absence->leaving == LEAVING_PREEMPTED),
		  .stack_id = DB_ID(absence->stack));
}

/* `end` is 0 when the thread's return was not seen. */
static void end_absence(struct off_cpu *off_cpu, struct absence *absence, uint64_t end)
{
	if (absence->task)
		append(off_cpu, absence, end, absence->start && end >= absence->start,
		       end - absence->start);
	absence->task = 0;
}

static void begin_absence(struct off_cpu *off_cpu, struct moment moment, struct absence absence)
{
	struct absence *current = &schedule_of(off_cpu, moment.thread)->current;

	end_absence(off_cpu, current, 0);
	absence.task = tasks_task(off_cpu->tasks, moment.thread);
	absence.cpu = moment.cpu;
	absence.start = moment.time;
	*current = absence;
}

static enum leaving leaving_of_switch(const struct off_cpu *off_cpu, uint16_t misc)
{
	if (misc & MISC_SWITCH_PREEMPTED)
		return LEAVING_PREEMPTED;
	/* Older kernels never set the flag. */
	return release_is_before(off_cpu->events->info->kernel_release, 4, 17) ? LEAVING_UNKNOWN
									       : LEAVING_SLEEPS;
}

void off_cpu_add_switch(struct off_cpu *off_cpu, struct moment moment, uint16_t misc,
			const struct perf_switch *change)
{
	const bool is_out = misc & MISC_SWITCH_OUT;
	const enum leaving leaving = is_out ? leaving_of_switch(off_cpu, misc) : LEAVING_UNKNOWN;
	const uint32_t task = moment.thread ? tasks_task(off_cpu->tasks, moment.thread) : 0;

	db_append(off_cpu->loader, _switch, .id = DB_INT(++off_cpu->switch_rows),
		  .recording_id = DB_INT(RECORDING_ID), .ts = DB_TIME(moment.time),
		  .cpu = DB_CPU(moment.cpu), .task_id = DB_ID(task), .is_out = DB_INT(is_out),
		  .is_preempted =
			  DB_INT_IF(leaving != LEAVING_UNKNOWN, leaving == LEAVING_PREEMPTED),
		  .other_pid = DB_INT_IF(change->has_other, change->other_pid),
		  .other_tid = DB_INT_IF(change->has_other, change->other_tid));
	if (!moment.thread)
		return;

	struct thread_schedule *schedule = schedule_of(off_cpu, moment.thread);
	const struct absence announced = schedule->announced;

	schedule->announced = (struct absence){ 0 };
	if (!is_out)
		end_absence(off_cpu, &schedule->current, moment.time);
	else if (can_wait(off_cpu, moment.thread))
		begin_absence(off_cpu, moment,
			      (struct absence){ .source = OFF_CPU_SWITCH,
						.stack = announced.stack,
						.leaving = leaving ?: announced.leaving });
}

static bool field_of(const struct event *event, const struct perf_sample *sample, const char *name,
		     int64_t *value)
{
	return event->tracepoint && sample->raw_size &&
	       tracepoint_number(event->tracepoint, name, sample->raw, sample->raw_size, value);
}

static void add_switch_sample(struct off_cpu *off_cpu, struct moment moment,
			      const struct event *event, const struct perf_sample *sample,
			      uint32_t stack)
{
	struct absence absence = { .source = OFF_CPU_SCHED_SWITCH, .stack = stack };
	int64_t state, tid;

	if (field_of(event, sample, "prev_state", &state))
		absence.leaving = state & NOT_RUNNABLE_STATES ? LEAVING_SLEEPS : LEAVING_PREEMPTED;
	if (off_cpu->events->has_switch_records) {
		if (moment.thread)
			schedule_of(off_cpu, moment.thread)->announced = absence;
		return;
	}
	if (event->role != EVENT_SCHED_SWITCH)
		return;
	if (can_wait(off_cpu, moment.thread)) {
		begin_absence(off_cpu, moment, absence);
		if (field_of(event, sample, "prev_pid", &tid))
			table_put(&off_cpu->thread_of_global_tid, KEY(tid, 0), moment.thread);
	}
	const uint32_t arriving = field_of(event, sample, "next_pid", &tid)
					  ? table_get(&off_cpu->thread_of_global_tid, KEY(tid, 0))
					  : 0;

	if (arriving)
		end_absence(off_cpu, &schedule_of(off_cpu, arriving)->current, moment.time);
}

static void add_bpf_sample(struct off_cpu *off_cpu, struct moment moment,
			   const struct perf_sample *sample, uint32_t stack)
{
	const uint64_t duration = sample->fields & SAMPLE_PERIOD ? sample->period : 0;
	const struct absence absence = {
		.source = moment.time ? OFF_CPU_BPF : OFF_CPU_BPF_TOTAL,
		.task = tasks_task(off_cpu->tasks, moment.thread),
		.stack = stack,
		.leaving = LEAVING_SLEEPS,
		.cpu = NO_CPU,
		.start = moment.time > duration ? moment.time - duration : 0,
	};

	append(off_cpu, &absence, moment.time, sample->fields & SAMPLE_PERIOD, duration);
}

void off_cpu_add_sample(struct off_cpu *off_cpu, struct moment moment, const struct event *event,
			const struct perf_sample *sample, uint32_t stack)
{
	if (event->role != EVENT_BPF_OFF_CPU)
		add_switch_sample(off_cpu, moment, event, sample, stack);
	else if (moment.thread)
		add_bpf_sample(off_cpu, moment, sample, stack);
}

bool off_cpu_unpack_bpf(const struct tasks *tasks, struct perf_sample *sample, bool swap,
			struct diags *diags)
{
	struct cursor c = cursor_over(sample->raw, sample->raw_size, swap);
	int32_t pid = (int32_t)cursor_u32(&c), tid = (int32_t)cursor_u32(&c);
	const uint64_t duration = cursor_u64(&c);
	const uint64_t depth = cursor_u64(&c);
	const uint8_t *chain = cursor_items(&c, depth, sizeof(uint64_t));
	const uint64_t cgroup = cursor_u64(&c);

	if (c.overrun)
		return false;
	if (!tasks_find_thread(tasks, pid, tid) && tasks_find_thread(tasks, tid, pid)) {
		const int32_t recorded_pid = pid;

		diag_note(diags, &ids_exchanged, DIAG_NO_OFFSET,
			  "perf exchanged pid %d and tid %d in an off-CPU sample; put back", tid,
			  pid);
		pid = tid;
		tid = recorded_pid;
	}
	sample->origin.fields |= SAMPLE_TID;
	sample->origin.pid = pid;
	sample->origin.tid = tid;
	sample->period = duration;
	sample->callchain = (struct perf_words){ chain, (uint32_t)depth, swap };
	sample->cgroup = cgroup;
	sample->raw_size = 0;
	/* The outer ip is the outgoing task's; the sleeper's follows the chain's marker. */
	sample->ip = depth > 1 ? perf_word(&sample->callchain, 1) : 0;
	sample->fields &= ~(uint64_t)(SAMPLE_IP | SAMPLE_CGROUP | SAMPLE_RAW);
	sample->fields |=
		SAMPLE_PERIOD | (depth > 1 ? SAMPLE_IP : 0) | (cgroup ? SAMPLE_CGROUP : 0);
	return true;
}

void off_cpu_finish(struct off_cpu *off_cpu)
{
	vec_each(schedule, &off_cpu->threads)
		end_absence(off_cpu, &schedule->current, 0);
}

void off_cpu_free(struct off_cpu *off_cpu)
{
	vec_free(&off_cpu->threads);
	table_free(&off_cpu->thread_of_global_tid);
}
