#include "decode/perf/scheduling.h"

#include "decode/perf/release.h"
#include "formats/perf/bpf_wait.h"

/* In sched_switch's prev_state. A higher bit marks preemption, and moves between kernels. */
enum {
	NOT_RUNNABLE_STATES = 0xff,
	STATE_UNINTERRUPTIBLE = 0x2,
	STATE_NO_LOAD = 0x400, /* with the last, an idle kernel thread before Linux 4.14 */
};

/* In a tracepoint's common_flags. */
enum {
	IN_HARD_IRQ = 0x08,
	IN_SOFT_IRQ = 0x10,
	IN_NMI = 0x40,
};

static const struct diag_kind ids_exchanged = { "offcpu_ids_exchanged", SEVERITY_INFO };

static enum leaving leaving_of_switch(const struct perf_info *info, uint16_t misc)
{
	if (misc & MISC_SWITCH_PREEMPTED)
		return LEAVING_PREEMPTED;
	/* Older kernels never set the flag. */
	return release_is_before(info->kernel_release, 4, 17) ? LEAVING_UNKNOWN : LEAVING_SLEEPS;
}

void decode_switch(struct decoder *decoder, struct moment moment, uint16_t misc,
		   const struct perf_switch *change)
{
	const bool is_out = misc & MISC_SWITCH_OUT;
	const enum leaving leaving =
		is_out ? leaving_of_switch(decoder->info, misc) : LEAVING_UNKNOWN;

	model_add_switch(decoder->model, moment,
			 (struct context_switch){ is_out, leaving, change->has_other,
						  change->other_pid, change->other_tid });
}

static bool field_of(const struct event_state *event, const struct perf_sample *sample,
		     const char *name, int64_t *value)
{
	return event->tracepoint && sample->raw_size &&
	       tracepoint_number(event->tracepoint, name, sample->raw, sample->raw_size, value);
}

static enum leaving leaving_of_state(int64_t state)
{
	if (!(state & NOT_RUNNABLE_STATES))
		return LEAVING_PREEMPTED;
	return state & STATE_UNINTERRUPTIBLE && !(state & STATE_NO_LOAD) ? LEAVING_BLOCKS
									 : LEAVING_SLEEPS;
}

static void add_switch_sample(struct decoder *decoder, const struct event_state *event,
			      const struct perf_sample *fields, struct moment moment,
			      uint32_t stack)
{
	struct switch_sample change = { .stack = stack,
					.is_sched_switch = event->role == EVENT_SCHED_SWITCH };
	int64_t state;

	if (field_of(event, fields, "prev_state", &state))
		change.leaving = leaving_of_state(state);
	change.has_prev = field_of(event, fields, "prev_pid", &change.prev_tid);
	change.has_next = field_of(event, fields, "next_pid", &change.next_tid);
	model_add_switch_sample(decoder->model, moment, &change);
}

static void add_wakeup(struct decoder *decoder, const struct event_state *event,
		       const struct perf_sample *fields, struct moment moment, uint32_t stack)
{
	struct cursor common = cursor_over(fields->raw, fields->raw_size, decoder->info->swap);
	struct wakeup wakeup = { .stack = stack };

	cursor_u16(&common); /* type */
	const uint8_t flags = cursor_u8(&common);

	cursor_u8(&common); /* preempt count */
	wakeup.current_tid = (int32_t)cursor_u32(&common);
	if (flags & (IN_HARD_IRQ | IN_NMI))
		wakeup.context = WAKING_IN_IRQ;
	else if (flags & IN_SOFT_IRQ)
		wakeup.context = WAKING_IN_SOFTIRQ;
	if (!common.overrun && field_of(event, fields, "pid", &wakeup.woken_tid))
		model_add_wakeup(decoder->model, moment, &wakeup);
}

static bool parse_bpf_wait(const struct decoder *decoder, const struct event_state *event,
			   const struct perf_sample *sample, struct timed_wait *wait)
{
	static const enum leaving leavings[BPF_WAIT_STATES] = {
		[BPF_WAIT_PREEMPTED] = LEAVING_PREEMPTED,
		[BPF_WAIT_SLEEPING] = LEAVING_SLEEPS,
		[BPF_WAIT_BLOCKED] = LEAVING_BLOCKS,
	};
	struct cursor c = cursor_over(sample->raw, sample->raw_size, decoder->info->swap);

	wait->duration = cursor_u64(&c);
	wait->count = cursor_u64(&c);
	const uint16_t state = cursor_u16(&c);
	const uint16_t flags = cursor_u16(&c);

	wait->leaving = state < BPF_WAIT_STATES ? leavings[state] : LEAVING_UNKNOWN;
	wait->has_duration = true;
	wait->is_sum = event->role == EVENT_BPF_SHORT_WAITS;
	wait->is_open_start = flags & BPF_WAIT_BEGAN_EARLIER;
	wait->is_open_end = flags & BPF_WAIT_ENDED_LATER;
	return !c.overrun;
}

static void add_timed_wait(struct decoder *decoder, const struct event_state *event,
			   const struct perf_sample *fields, struct moment moment, uint32_t stack)
{
	struct timed_wait wait = { .stack = stack, .leaving = LEAVING_SLEEPS };

	if (event->role != EVENT_BPF_OFF_CPU) {
		parse_bpf_wait(decoder, event, fields, &wait);
	} else if (fields->fields & SAMPLE_PERIOD) {
		wait.has_duration = true;
		wait.duration = fields->period;
	}
	model_add_timed_wait(decoder->model, moment, &wait);
}

void decode_scheduling_sample(struct decoder *decoder, const struct event_state *event,
			      const struct perf_sample *fields, const struct sample *sample)
{
	const struct moment moment = {
		sample->thread, cpu_of_origin(&decoder->streams, sample->stream, &fields->origin),
		sample->is_time_made_up ? 0 : sample->time
	};
	const uint32_t stack = model_last_stack(decoder->model);

	if (event->role >= EVENT_BPF_OFF_CPU)
		add_timed_wait(decoder, event, fields, moment, stack);
	else if (event->role == EVENT_WAKEUP)
		add_wakeup(decoder, event, fields, moment, stack);
	else
		add_switch_sample(decoder, event, fields, moment, stack);
}

/* perf has written its samples so since 6.16. */
static bool unpack_perfs_sample(struct decoder *decoder, struct perf_sample *sample)
{
	const bool swap = decoder->info->swap;
	struct cursor c = cursor_over(sample->raw, sample->raw_size, swap);
	int32_t pid = (int32_t)cursor_u32(&c), tid = (int32_t)cursor_u32(&c);
	const uint64_t duration = cursor_u64(&c);
	const uint64_t depth = cursor_u64(&c);
	const uint8_t *chain = cursor_items(&c, depth, sizeof(uint64_t));
	const uint64_t cgroup = cursor_u64(&c);

	if (c.overrun)
		return false;
	if (!model_find_thread(decoder->model, pid, tid) &&
	    model_find_thread(decoder->model, tid, pid)) {
		const int32_t recorded_pid = pid;

		diag_note(decoder->diags, &ids_exchanged, DIAG_NO_OFFSET,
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

bool unpack_bpf_sample(struct decoder *decoder, const struct event_state *event,
		       struct perf_sample *sample)
{
	struct timed_wait wait;

	if (event->role == EVENT_BPF_OFF_CPU)
		return !sample->raw_size || unpack_perfs_sample(decoder, sample);
	if (!parse_bpf_wait(decoder, event, sample, &wait))
		return false;
	sample->period = wait.duration;
	sample->fields |= SAMPLE_PERIOD;
	if (wait.is_sum || wait.is_open_end)
		sample->fields &= ~(uint64_t)(SAMPLE_IP | STACK_FIELDS);
	return true;
}
