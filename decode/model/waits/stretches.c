#include "decode/model/waits/stretches.h"

/* Returns the total's id. */
static uint32_t add_to_total(struct stretches *stretches, const struct stretch *s, uint64_t count,
			     uint64_t duration)
{
	/* No machine has as many CPUs as the shift cuts off. */
	const uint32_t kind = (uint32_t)s->cpu << 11 | s->flags << 3 | s->state;
	const struct key key =
		KEY((uint64_t)s->task << 32 | s->stack, (uint64_t)s->waker_task << 32 | kind);
	uint32_t id = table_get(&stretches->total_index, key);

	if (!id) {
		vec_push(&stretches->totals, { .longest = *s });
		id = (uint32_t)stretches->totals.count;
		table_put(&stretches->total_index, key, id);
	}
	struct stretch_total *total = &stretches->totals.items[id - 1];

	total->count += count;
	total->duration += duration;
	if (duration > total->longest_duration) {
		total->longest = *s;
		total->longest_duration = duration;
	}
	return id;
}

static void append(struct stretches *stretches, const struct stretch *s, uint64_t end)
{
	if (end <= s->start)
		return;
	const uint32_t total = add_to_total(stretches, s, 1, end - s->start);

	db_append(stretches->loader, _thread_state, .id = DB_INT(++stretches->rows),
		  .profile_id = DB_INT(total), .recording_id = DB_INT(RECORDING_ID),
		  .task_id = DB_INT(s->task), .state = DB_INT(s->state), .flags = DB_INT(s->flags),
		  .start_ts = DB_INT(s->start), .duration = DB_INT(end - s->start),
		  .cpu = DB_CPU(s->cpu), .stack_id = DB_ID(s->stack),
		  .rival_task_id = DB_ID(s->rival_task), .waker_task_id = DB_ID(s->waker_task),
		  .waker_stack_id = DB_ID(s->waker_stack));
}

void stretches_add(struct stretches *stretches, const struct stretch *stretch, uint64_t end)
{
	const uint64_t gap =
		gaps_next(stretches->gaps, stretch->state == STATE_RUNNING ? stretch->cpu : NO_CPU,
			  stretch->start);
	struct stretch unknown = { .start = stretch->start, .cpu = NO_CPU, .task = stretch->task };

	if (stretch->state != STATE_UNKNOWN && gap >= end) {
		append(stretches, stretch, end);
		return;
	}
	/* An open start takes its state from its end, which is past the gap. */
	if (stretch->state != STATE_UNKNOWN && !(stretch->flags & STRETCH_OPEN_START)) {
		struct stretch known = *stretch;

		known.flags &= ~(STRETCH_WOKEN_BY_THREAD | STRETCH_WOKEN_BY_INTERRUPT);
		known.flags |= STRETCH_OPEN_END;
		known.waker_task = known.waker_stack = known.rival_task = 0;
		append(stretches, &known, gap);
		unknown.start = MAX(gap, stretch->start);
	}
	append(stretches, &unknown, end);
}

void stretches_add_sum(struct stretches *stretches, const struct stretch *kind, uint64_t count,
		       uint64_t duration)
{
	struct stretch sum = *kind;

	sum.flags |= STRETCH_SUMMED;
	add_to_total(stretches, &sum, count, duration);
}

void stretches_append_totals(const struct stretches *stretches)
{
	vec_each(total, &stretches->totals) {
		const struct stretch *s = &total->longest;
		const bool has_times = !(s->flags & STRETCH_SUMMED);

		db_append(stretches->loader, _state_profile,
			  .id = DB_INT(ID_OF(total, &stretches->totals)),
			  .recording_id = DB_INT(RECORDING_ID), .task_id = DB_INT(s->task),
			  .state = DB_INT(s->state), .flags = DB_INT(s->flags),
			  .cpu = DB_CPU(s->cpu), .stack_id = DB_ID(s->stack),
			  .waker_task_id = DB_ID(s->waker_task), .stretches = DB_ID(total->count),
			  .duration = DB_INT(total->duration),
			  .longest = DB_INT_IF(has_times, total->longest_duration),
			  .longest_ts = DB_INT_IF(has_times, s->start),
			  .rival_task_id = DB_ID(s->rival_task));
	}
}

void stretches_free(struct stretches *stretches)
{
	vec_free(&stretches->totals);
	table_free(&stretches->total_index);
}
