#include "decode/model/counters/readings.h"

#include "decode/model/counters/throttles.h"

#include <inttypes.h>

enum {
	MEMBERS_PER_ROW = 4,
};

static const struct diag_kind counter_backwards = { "counter_backwards", SEVERITY_WARNING };
static const struct diag_kind counter_unknown = { "reading_counter_unknown", SEVERITY_WARNING };
const struct diag_kind impossible_weight = { "impossible_weight", SEVERITY_WARNING };

/* What all members of one reading share. */
struct interval {
	uint32_t flags;
	struct delta enabled, running;
};

static bool take_loss(const struct readings *readings, const struct member *member, bool has_lost)
{
	struct stream *stream = stream_at(readings->streams, member->read->stream);
	const uint64_t epoch = losses_epoch(readings->losses, member->read->stream);
	/* A thread's own counter may be younger than the losses so far. */
	bool spans = epoch != stream->loss_epoch && (stream->sampled.is_set || !stream->thread);

	stream->loss_epoch = epoch;
	if (has_lost) {
		struct stream *shared = stream_at(readings->streams, stream->shared);

		spans |= member->read->lost > stream->lost_as_read;
		stream->lost_as_read = member->read->lost;
		shared->lost_total = MAX(shared->lost_total, member->read->lost);
		shared->has_lost_total = true;
	}
	return spans;
}

static struct interval advance(struct readings *readings, const struct sample *sample)
{
	const struct reading *read = sample->reading;
	struct interval interval = { 0 };

	vec_each(member, &readings->members) {
		struct stream *stream = stream_at(readings->streams, member->read->stream);
		const struct delta enabled = delta_advance(&stream->sampled.enabled, read->enabled);
		const struct delta running = delta_advance(&stream->sampled.running, read->running);

		if (member == readings->members.items)
			interval = (struct interval){ stream->sampled.is_set ? 0 : READING_FIRST,
						      enabled, running };
		if (stream_take_throttle(stream, member->read->event == sample->event))
			interval.flags |= READING_SPANS_THROTTLE;
		if (take_loss(readings, member, read->has_lost))
			interval.flags |= READING_SPANS_LOSS;
		member->value_before = stream->sampled.value;
		member->delta = delta_advance(&stream->sampled.value, member->read->value);
		member->went_backwards = !member->delta.is_known;
		stream->sampled.is_set = true;
		if (UNLIKELY(member->went_backwards))
			diag_note(readings->diags, &counter_backwards, sample->input_offset,
				  "the running total of counter %" PRIu64
				  " fell, so that reading has no delta",
				  stream->kernel_id);
		if (UNLIKELY(!add_possible_weight(&readings->delta_sum, member->delta.value))) {
			diag_note(readings->diags, &impossible_weight, sample->input_offset,
				  "a counter rose by %.3g, so that reading has no delta",
				  (double)member->delta.value);
			member->delta = (struct delta){ 0 };
		}
	}
	return interval;
}

static void summarize(struct readings *readings, const struct sample *sample, uint64_t time,
		      uint64_t period, const struct interval *interval, const struct member *member)
{
	const struct reading *read = sample->reading;
	const struct member *first = readings->members.items;
	uint32_t *id = &stream_at(readings->streams, member->read->stream)
				->reading_summaries[interval->flags];

	if (UNLIKELY(!*id)) {
		vec_push(&readings->summaries, { .stream = member->read->stream,
						 .first_stream = first->read->stream,
						 .flags = interval->flags,
						 .has_enabled = read->has_enabled,
						 .has_running = read->has_running });
		*id = (uint32_t)readings->summaries.count;
	}
	struct reading_summary *summary = &readings->summaries.items[*id - 1];

	summary->readings++;
	span_include(&summary->span, time);
	summary->running_above_enabled += read->running > read->enabled;
	if (UNLIKELY(member->went_backwards))
		falls_include(&summary->falls,
			      (struct falls){ 1, time, member->value_before, member->read->value });
	if (!member->delta.is_known)
		return;
	summary->delta += member->delta.value;
	peak_include(&summary->largest_delta, member->delta.value, time);
	summary->first_delta += first->delta.value;
	summary->enabled += interval->enabled.value;
	summary->running += interval->running.value;
	if (member->read->event == sample->event)
		summary->period += period;
}

/* The columns of one member, which is NULL where the reading has none. */
static inline struct db_value value_column(const struct member *member)
{
	return DB_INT_IF(member, member ? member->read->value : 0);
}

static inline struct db_value delta_column(const struct member *member)
{
	return member ? DB_DELTA(true, member->delta) : DB_NULL;
}

static inline struct db_value lost_column(const struct member *member, bool has_lost)
{
	return member && has_lost ? DB_INT(member->read->lost) : DB_NULL;
}

static void append_rows(struct readings *readings, const struct reading *read, uint32_t stream,
			const struct interval *interval)
{
	const bool has_enabled = read->has_enabled;
	const bool has_running = read->has_running;
	const bool has_lost = read->has_lost;
	const struct member *member = readings->members.items;
	const struct member *end = member + readings->members.count;

	for (uint32_t part = 0; member < end; part++) {
		const struct member *slots[MEMBERS_PER_ROW] = { 0 };

		for (; member < end && member->read->position / MEMBERS_PER_ROW == part; member++)
			slots[member->read->position % MEMBERS_PER_ROW] = member;
		db_append(readings->loader, _reading, .id = DB_INT(++readings->rows),
			  .stream_id = DB_INT(stream), .flags = DB_INT(interval->flags),
			  .enabled = DB_INT_IF(has_enabled, read->enabled),
			  .running = DB_INT_IF(has_running, read->running),
			  .d_enabled = DB_DELTA(has_enabled, interval->enabled),
			  .d_running = DB_DELTA(has_running, interval->running),
			  .part = DB_INT(part), .v0 = value_column(slots[0]),
			  .d0 = delta_column(slots[0]), .l0 = lost_column(slots[0], has_lost),
			  .v1 = value_column(slots[1]), .d1 = delta_column(slots[1]),
			  .l1 = lost_column(slots[1], has_lost), .v2 = value_column(slots[2]),
			  .d2 = delta_column(slots[2]), .l2 = lost_column(slots[2], has_lost),
			  .v3 = value_column(slots[3]), .d3 = delta_column(slots[3]),
			  .l3 = lost_column(slots[3], has_lost));
	}
}

uint64_t readings_add(struct readings *readings, const struct sample *sample, uint64_t time,
		      uint64_t period, uint32_t *stream)
{
	const struct reading *reading = sample->reading;
	const uint64_t first_row = readings->rows + 1;
	struct interval interval = { 0 };

	vec_reserve(&readings->members, reading->count);
	readings->members.count = reading->count;
	for (uint32_t i = 0; i < reading->count; i++)
		readings->members.items[i] = (struct member){ .read = &reading->values[i] };
	if (LIKELY(!reading->is_ambiguous))
		interval = advance(readings, sample);
	else
		diag_note(readings->diags, &counter_unknown, sample->input_offset,
			  "a reading does not say which CPU's or thread's counter it is, so it has "
			  "no delta");
	vec_each(member, &readings->members) {
		summarize(readings, sample, time, period, &interval, member);
		if (member->read->event == sample->event)
			*stream = member->read->stream;
	}
	append_rows(readings, reading, *stream, &interval);
	return first_row;
}

static void store_counter(const struct readings *readings, const struct stream *stream)
{
	struct counter_summary whole = { .source = SOURCE_READING, .last = stream->sampled };

	for (size_t kind = 0; kind < READING_KINDS; kind++) {
		if (!stream->reading_summaries[kind])
			continue;
		const struct reading_summary *part =
			&readings->summaries.items[stream->reading_summaries[kind] - 1];

		whole.stream = part->stream;
		whole.has_enabled = part->has_enabled;
		whole.has_running = part->has_running;
		whole.readings += part->readings;
		whole.running_above_enabled += part->running_above_enabled;
		span_include(&whole.span, part->span.first);
		span_include(&whole.span, part->span.last);
		falls_include(&whole.falls, part->falls);
	}
	counter_summary_store(&whole, readings->loader);
}

void readings_store(const struct readings *readings)
{
	vec_each(stream, &readings->streams->list)
		if (stream->sampled.is_set)
			store_counter(readings, stream);
	vec_each(summary, &readings->summaries) {
		const bool has_enabled = summary->has_enabled;
		const bool has_running = summary->has_running;

		db_insert(readings->loader, _reading_summary, .stream_id = DB_INT(summary->stream),
			  .first_stream_id = DB_INT(summary->first_stream),
			  .flags = DB_INT(summary->flags), .readings = DB_INT(summary->readings),
			  .delta = DB_INT(summary->delta),
			  .first_delta = DB_INT(summary->first_delta),
			  .d_enabled = DB_INT_IF(has_enabled, summary->enabled),
			  .d_running = DB_INT_IF(has_running, summary->running),
			  .period = DB_INT(summary->period),
			  .first_ts = DB_TIME(summary->span.first),
			  .last_ts = DB_TIME(summary->span.last),
			  .backwards = DB_INT(summary->falls.count),
			  .first_backwards_ts = DB_TIME(summary->falls.time),
			  .running_above_enabled = DB_INT_IF(has_enabled && has_running,
							     summary->running_above_enabled),
			  .largest_delta = DB_INT(summary->largest_delta.value),
			  .largest_delta_ts = DB_TIME(summary->largest_delta.time));
	}
}

void readings_free(struct readings *readings)
{
	vec_free(&readings->members);
	vec_free(&readings->summaries);
}
