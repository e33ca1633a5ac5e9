#include "decode/text/scheduling.h"

#include "formats/text/words.h"

static const struct diag_kind record_skipped = { "text_record_skipped", SEVERITY_INFO };

/* In the numbers that trace_parse() gives to prev_state. */
enum {
	NOT_RUNNABLE_STATES = 0xff,
	STATE_UNINTERRUPTIBLE = 0x2,
};

static enum leaving leaving_of(const struct trace_fields *fields)
{
	int64_t state;

	if (!trace_number(fields, "prev_state", 0, &state))
		return LEAVING_UNKNOWN;
	if (!(state & NOT_RUNNABLE_STATES))
		return LEAVING_PREEMPTED;
	return state == STATE_UNINTERRUPTIBLE ? LEAVING_BLOCKS : LEAVING_SLEEPS;
}

/* The text lacks the kernel's flags, so only a stack can show that an interrupt was the waker. */
static enum waking_context context_of(const struct sample_stack *stack)
{
	for (uint32_t i = 0; i < stack->frame_count && stack->frames[i].is_kernel; i++) {
		const char *function = stack->frames[i].function ?: "";

		if (strstr(function, "do_softirq") || strstr(function, "handle_softirqs"))
			return WAKING_IN_SOFTIRQ;
		if (strstr(function, "_interrupt") && !strstr(function, "_interruptible"))
			return WAKING_IN_IRQ;
		if (strstr(function, "sysvec_") || strstr(function, "handle_irq_event"))
			return WAKING_IN_IRQ;
	}
	return WAKING_IN_THREAD;
}

void text_add_scheduling(struct model *model, const char *event, const struct sample *sample,
			 int32_t tid, const struct trace_fields *fields)
{
	const struct moment moment = { sample->thread, sample->has_cpu ? sample->cpu : NO_CPU,
				       sample->time };
	struct wakeup wakeup = { .current_tid = tid };

	if (!sample->has_time || !sample->thread)
		return;
	if (strcmp(event, "sched:sched_switch") == 0) {
		struct switch_sample change = { .stack = model_last_stack(model),
						.leaving = leaving_of(fields),
						.is_sched_switch = sample->period == 1 };

		change.has_prev = trace_number(fields, "prev_pid", 0, &change.prev_tid);
		change.has_next = trace_number(fields, "next_pid", 0, &change.next_tid);
		model_add_switch_sample(model, moment, &change);
	} else if ((strcmp(event, "sched:sched_waking") == 0 ||
		    strcmp(event, "sched:sched_wakeup") == 0) &&
		   sample->period == 1 && trace_number(fields, "pid", 0, &wakeup.woken_tid)) {
		wakeup.stack = model_last_stack(model);
		wakeup.context = context_of(&sample->stack);
		model_add_wakeup(model, moment, &wakeup);
	}
}

/* "SWITCH_CPU_WIDE OUT preempt  next pid/tid:    15/15" */
static struct context_switch parse_switch(const char *record)
{
	const char *other = strstr(record, "pid/tid:");
	struct context_switch change = { .is_out = strstr(record, " OUT") != NULL };
	char *slash = NULL;

	if (change.is_out)
		change.leaving = strstr(record, " preempt") ? LEAVING_PREEMPTED : LEAVING_SLEEPS;
	if (other)
		change.other_pid = (int32_t)strtol(other + strlen("pid/tid:"), &slash, 10);
	change.has_other = slash && *slash == '/';
	if (change.has_other)
		change.other_tid = (int32_t)strtol(slash + 1, NULL, 10);
	return change;
}

void text_add_record(struct model *model, struct moment moment, const char *record)
{
	static const char lost[] = "LOST lost ";
	struct loss loss = { LOSS_RING, .cpu = moment.cpu, .time = moment.time };

	model_note_time(model, moment.time);
	if (starts_with(record, "SWITCH"))
		model_add_switch(model, moment, parse_switch(record));
	else if (starts_with(record, lost) && parse_decimal(record + strlen(lost), 0, &loss.count))
		model_add_loss(model, &loss);
	else
		diag_note(model_diags(model), &record_skipped, DIAG_NO_OFFSET,
			  "skipped the line of a %.*s record", (int)strcspn(record, " :("), record);
}
