#include "decode/perf/scheduling.h"

#include "decode/perf/release.h"

enum {
	/* In sched_switch's prev_state; a higher bit marks preemption, and moves between kernels.
	 */
	NOT_RUNNABLE_STATES = 0xff,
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

void decode_scheduling_sample(struct decoder *decoder, const struct event_state *event,
			      const struct perf_sample *fields, const struct sample *sample)
{
	const struct moment moment = {
		sample->thread, cpu_of_origin(&decoder->streams, sample->stream, &fields->origin),
		sample->is_time_made_up ? 0 : sample->time
	};
	const uint32_t stack = model_last_stack(decoder->model);

	if (event->role == EVENT_BPF_OFF_CPU) {
		const bool is_timed = fields->fields & SAMPLE_PERIOD;

		model_add_timed_wait(
			decoder->model, moment,
			(struct timed_wait){ stack, is_timed, is_timed ? fields->period : 0 });
		return;
	}
	struct switch_sample change = { .stack = stack,
					.is_sched_switch = event->role == EVENT_SCHED_SWITCH };
	int64_t state;

	if (field_of(event, fields, "prev_state", &state))
		change.leaving = state & NOT_RUNNABLE_STATES ? LEAVING_SLEEPS : LEAVING_PREEMPTED;
	change.has_prev = field_of(event, fields, "prev_pid", &change.prev_tid);
	change.has_next = field_of(event, fields, "next_pid", &change.next_tid);
	model_add_switch_sample(decoder->model, moment, &change);
}

bool unpack_bpf_off_cpu(struct decoder *decoder, struct perf_sample *sample)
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
