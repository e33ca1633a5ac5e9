#include "decode/model/readings.h"

#include "decode/model/throttles.h"

#include <inttypes.h>

enum {
	MEMBERS_PER_ROW = 4,
};

static const struct diag_kind counter_backwards = { "counter_backwards", SEVERITY_WARNING };
static const struct diag_kind reading_skipped = { "reading_skipped", SEVERITY_ERROR };
static const struct diag_kind counter_unknown = { "reading_counter_unknown", SEVERITY_WARNING };

/* What all members of one reading share. */
struct interval {
	uint32_t flags;
	struct delta enabled, running;
};

/* The counter behind value `index`, or 0. The header's grouping stands in for missing ids. */
static uint32_t shared_stream_of(const struct readings *readings,
				 const struct reading_sample *sample, uint32_t index, uint64_t id)
{
	const struct perf_info *info = readings->events->info;
	const struct perf_origin *origin = &sample->sample->origin;
	const uint64_t format = sample->sample->read.format;
	const uint32_t sampler = sample->record->event;
	const uint32_t leader = info->events.items[sampler].leader;
	const uint32_t event = format & FORMAT_GROUP ? leader + index : sampler;
	const bool is_member =
		event < info->events.count && info->events.items[event].leader == leader;

	if (LIKELY(format & FORMAT_ID))
		return is_member || perf_info_find_id(info, id) != PERF_NO_INDEX
			       ? streams_of_id(readings->streams, id, event)
			       : 0;
	if (!is_member)
		return 0;
	if (stream_at(readings->streams, sample->stream)->has_kernel_id && event == sampler)
		return sample->stream;
	return streams_of_event(readings->streams, event,
				streams_cpu_of(readings->streams, sample->stream, origin),
				sample->stream);
}

static void gather(struct readings *readings, const struct reading_sample *sample, uint32_t thread)
{
	const struct perf_read *read = &sample->sample->read;
	const struct perf_event *sampler =
		&readings->events->info->events.items[sample->record->event];
	const struct event *placed = &readings->events->list.items[sample->record->event];
	uint32_t leader = placed->is_placed ? placed->leader : sampler->leader;
	uint32_t first_position = placed->is_placed ? placed->position : sampler->position;

	readings->members.count = 0;
	vec_reserve(&readings->members, read->count);
	for (uint32_t i = 0; i < read->count; i++) {
		const struct perf_read_value value = perf_read_value(read, i);
		const uint32_t shared = shared_stream_of(readings, sample, i, value.id);
		const uint32_t event = shared ? stream_at(readings->streams, shared)->event : 0;

		/* The kernel's order is the truth, and a killed recording has no other. */
		if (i == 0 && read->format & FORMAT_GROUP) {
			leader = shared ? event : leader;
			first_position = 0;
		}
		if (!shared || !events_place(readings->events, event, leader, first_position + i)) {
			diag_note(readings->diags, &reading_skipped, sample->record->offset,
				  "value %u of a group reading belongs to no member of the group",
				  i);
			continue;
		}
		readings->members.items[readings->members.count++] = (struct member){
			.stream = streams_of_thread(readings->streams, shared, thread),
			.event = event,
			.position = first_position + i,
			.read = value,
		};
	}
}

static bool take_loss(const struct readings *readings, const struct member *member, uint64_t format)
{
	struct stream *stream = stream_at(readings->streams, member->stream);
	const uint64_t epoch = losses_epoch(readings->losses, member->stream);
	/* A thread's own counter may be younger than the losses so far. */
	bool spans = epoch != stream->loss_epoch && (stream->sampled.is_set || !stream->thread);

	stream->loss_epoch = epoch;
	if (format & FORMAT_LOST) {
		struct stream *shared = stream_at(readings->streams, stream->shared);

		spans |= member->read.lost > stream->lost_as_read;
		stream->lost_as_read = member->read.lost;
		shared->lost_total = MAX(shared->lost_total, member->read.lost);
		shared->has_lost_total = true;
	}
	return spans;
}

static struct interval advance(struct readings *readings, const struct reading_sample *sample)
{
	const struct perf_read *read = &sample->sample->read;
	struct interval interval = { 0 };

	vec_each(member, &readings->members) {
		struct stream *stream = stream_at(readings->streams, member->stream);
		const struct delta enabled = delta_advance(&stream->sampled.enabled, read->enabled);
		const struct delta running = delta_advance(&stream->sampled.running, read->running);

		if (member == readings->members.items)
			interval = (struct interval){ stream->sampled.is_set ? 0 : READING_FIRST,
						      enabled, running };
		if (stream_take_throttle(stream, member->event == sample->record->event))
			interval.flags |= READING_SPANS_THROTTLE;
		if (take_loss(readings, member, read->format))
			interval.flags |= READING_SPANS_LOSS;
		member->value_before = stream->sampled.value;
		member->delta = delta_advance(&stream->sampled.value, member->read.value);
		member->went_backwards = !member->delta.is_known;
		stream->sampled.is_set = true;
		if (UNLIKELY(member->went_backwards))
			diag_note(readings->diags, &counter_backwards, sample->record->offset,
				  "the running total of counter %" PRIu64
				  " fell, so that reading has no delta",
				  stream->kernel_id);
	}
	return interval;
}

static void summarize(struct readings *readings, const struct reading_sample *sample,
		      const struct interval *interval, const struct member *member)
{
	const struct perf_read *read = &sample->sample->read;
	const struct member *first = readings->members.items;
	uint32_t *id =
		&stream_at(readings->streams, member->stream)->reading_summaries[interval->flags];

	if (UNLIKELY(!*id)) {
		vec_push(&readings->summaries, { .stream = member->stream,
						 .first_stream = first->stream,
						 .flags = interval->flags,
						 .format = read->format });
		*id = (uint32_t)readings->summaries.count;
	}
	struct reading_summary *summary = &readings->summaries.items[*id - 1];

	summary->readings++;
	span_include(&summary->span, sample->time);
	summary->running_above_enabled += read->running > read->enabled;
	if (UNLIKELY(member->went_backwards))
		falls_include(&summary->falls,
			      (struct falls){ 1, sample->time, member->value_before,
					      member->read.value });
	if (!member->delta.is_known)
		return;
	summary->delta += member->delta.value;
	summary->first_delta += first->delta.value;
	summary->enabled += interval->enabled.value;
	summary->running += interval->running.value;
	if (member->event == sample->record->event)
		summary->period += sample->period;
}

/* The columns of one member, which is NULL where the reading has none. */
static inline struct db_value value_column(const struct member *member)
{
	return DB_INT_IF(member, member ? member->read.value : 0);
}

static inline struct db_value delta_column(const struct member *member)
{
	return member ? DB_DELTA(true, member->delta) : DB_NULL;
}

static inline struct db_value lost_column(const struct member *member, bool has_lost)
{
	return member && has_lost ? DB_INT(member->read.lost) : DB_NULL;
}

static void append_rows(struct readings *readings, const struct reading_sample *sample,
			const struct interval *interval)
{
	const struct perf_read *read = &sample->sample->read;
	const bool has_enabled = read->format & FORMAT_ENABLED;
	const bool has_running = read->format & FORMAT_RUNNING;
	const bool has_lost = read->format & FORMAT_LOST;
	const struct member *member = readings->members.items;
	const struct member *end = member + readings->members.count;

	for (uint32_t part = 0; member < end; part++) {
		const struct member *slots[MEMBERS_PER_ROW] = { 0 };

		for (; member < end && member->position / MEMBERS_PER_ROW == part; member++)
			slots[member->position % MEMBERS_PER_ROW] = member;
		db_append(readings->loader, _reading, .id = DB_INT(++readings->rows),
			  .stream_id = DB_INT(sample->stream), .flags = DB_INT(interval->flags),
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

/* Whether the sample says enough to tell whose running totals these are. */
static bool names_its_counter(const struct reading_sample *sample, const struct perf_attr *attr)
{
	const struct perf_origin *origin = &sample->sample->origin;

	if (counts_by_thread(attr) && origin->fields & SAMPLE_TID && origin->tid == -1)
		return false;
	return sample->sample->read.format & FORMAT_ID || origin->fields & (SAMPLE_ID | SAMPLE_CPU);
}

uint64_t readings_add(struct readings *readings, struct reading_sample *sample)
{
	const struct perf_info *info = readings->events->info;
	const struct perf_attr *attr = &info->events.items[sample->record->event].attr;
	const uint64_t first_row = readings->rows + 1;
	struct interval interval = { 0 };

	gather(readings, sample, counts_by_thread(attr) ? sample->thread : 0);
	if (!readings->members.count)
		return 0;
	if (LIKELY(names_its_counter(sample, attr)) ||
	    (info->ids.count <= info->events.count && !counts_by_thread(attr)))
		interval = advance(readings, sample);
	else
		diag_note(readings->diags, &counter_unknown, sample->record->offset,
			  "a reading does not say which CPU's or thread's counter it is, so it has "
			  "no delta");
	vec_each(member, &readings->members) {
		summarize(readings, sample, &interval, member);
		if (member->event == sample->record->event)
			sample->stream = member->stream;
	}
	append_rows(readings, sample, &interval);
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
		whole.format = part->format;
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
		const bool has_enabled = summary->format & FORMAT_ENABLED;
		const bool has_running = summary->format & FORMAT_RUNNING;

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
							     summary->running_above_enabled));
	}
}

void readings_free(struct readings *readings)
{
	vec_free(&readings->members);
	vec_free(&readings->summaries);
}
