#include "decode/perf/counter_values.h"

#include "decode/perf/order/time_order.h"
#include "decode/perf/release.h"

#include <inttypes.h>

static const struct diag_kind reading_skipped = { "reading_skipped", SEVERITY_ERROR };
static const struct diag_kind count_skipped = { "count_skipped", SEVERITY_WARNING };

/* A sample with a reading. */
struct sampler {
	const struct perf_record *record;
	const struct perf_sample *fields;
	uint32_t stream;
};

/* The counter behind value `index`, or 0. The header's grouping stands in for missing ids. */
static inline uint32_t stream_of_member(struct stream_ids *ids, const struct sampler *sampler,
					uint32_t index, uint64_t id, uint32_t *event)
{
	const struct perf_info *info = ids->info;
	const struct perf_origin *origin = &sampler->fields->origin;
	const uint64_t format = sampler->fields->read.format;
	const uint32_t leader = info->events.items[sampler->record->event].leader;

	*event = format & FORMAT_GROUP ? leader + index : sampler->record->event;
	const bool is_member =
		*event < info->events.count && info->events.items[*event].leader == leader;

	if (LIKELY(format & FORMAT_ID))
		return is_member || perf_info_find_id(info, id) != PERF_NO_INDEX
			       ? stream_of_id(ids, id, event)
			       : 0;
	if (!is_member)
		return 0;
	if (record_has_id(sampler->record, origin) && *event == sampler->record->event)
		return sampler->stream;
	return model_stream(ids->model, *event, cpu_of_origin(ids, sampler->stream, origin),
			    sampler->stream);
}

/* `thread` is 0 unless it has counters of its own. */
static void gather_members(struct decoder *decoder, const struct sampler *sampler, uint32_t thread)
{
	const struct perf_read *read = &sampler->fields->read;
	const struct perf_event *header = &decoder->info->events.items[sampler->record->event];
	const struct event_state *state = &decoder->events.list.items[sampler->record->event];
	uint32_t leader = state->is_placed ? state->leader : header->leader;
	uint32_t first_position = state->is_placed ? state->position : header->position;

	decoder->members.count = 0;
	vec_reserve(&decoder->members, read->count);
	for (uint32_t i = 0; i < read->count; i++) {
		const struct perf_read_value value = perf_read_value(read, i);
		uint32_t event;
		const uint32_t stream =
			stream_of_member(&decoder->streams, sampler, i, value.id, &event);

		/* The kernel's order is the truth, and a killed recording has no other. */
		if (i == 0 && read->format & FORMAT_GROUP) {
			leader = stream ? event : leader;
			first_position = 0;
		}
		if (!stream ||
		    !event_states_place(&decoder->events, event, leader, first_position + i)) {
			diag_note(decoder->diags, &reading_skipped, sampler->record->offset,
				  "value %u of a group reading belongs to no member of the group",
				  i);
			continue;
		}
		decoder->members.items[decoder->members.count++] = (struct member_value){
			.event = event,
			.stream = thread ? model_thread_stream(decoder->model, stream, thread)
					 : stream,
			.position = first_position + i,
			.value = value.value,
			.lost = value.lost,
		};
	}
}

/* Whether the sample says enough to tell whose running totals these are. */
static bool names_its_counter(const struct perf_info *info, const struct perf_sample *fields,
			      bool is_by_thread)
{
	const struct perf_origin *origin = &fields->origin;

	if (is_by_thread && origin->fields & SAMPLE_TID && origin->tid == -1)
		return false;
	return fields->read.format & FORMAT_ID || origin->fields & (SAMPLE_ID | SAMPLE_CPU) ||
	       (info->ids.count <= info->events.count && !is_by_thread);
}

bool decode_reading(struct decoder *decoder, const struct perf_record *record,
		    const struct perf_sample *fields, const struct sample *sample,
		    struct reading *out)
{
	const bool is_by_thread =
		counts_by_thread(&decoder->info->events.items[record->event].attr);
	const struct perf_read *read = &fields->read;

	gather_members(decoder, &(const struct sampler){ record, fields, sample->stream },
		       is_by_thread ? sample->thread : 0);
	*out = (struct reading){
		.values = decoder->members.items,
		.count = (uint32_t)decoder->members.count,
		.has_enabled = read->format & FORMAT_ENABLED,
		.has_running = read->format & FORMAT_RUNNING,
		.has_lost = read->format & FORMAT_LOST,
		.is_ambiguous = !names_its_counter(decoder->info, fields, is_by_thread),
		.enabled = read->enabled,
		.running = read->running,
	};
	return out->count;
}

void decode_read(struct decoder *decoder, const struct perf_record *record,
		 const struct perf_read_record *read)
{
	struct model *model = decoder->model;
	const struct perf_info *info = decoder->info;
	const uint64_t format = read->read.format;
	const uint32_t thread = model_thread(model, read->pid, read->tid);

	for (uint32_t i = 0; i < read->read.count; i++) {
		const struct perf_read_value value = perf_read_value(&read->read, i);
		const struct count count = { value.value, read->read.enabled, read->read.running,
					     format & FORMAT_ENABLED, format & FORMAT_RUNNING };
		uint32_t event = format & FORMAT_GROUP
					 ? info->events.items[record->event].leader + i
					 : record->event;

		if (event >= info->events.count &&
		    (!value.id || perf_info_find_id(info, value.id) == PERF_NO_INDEX)) {
			diag_note(decoder->diags, &count_skipped, record->offset,
				  "value %u of a READ record belongs to no event", i);
			continue;
		}
		/* A thread has one counter for each CPU, and only an id tells them apart. */
		const uint32_t stream =
			value.id ? stream_of_id(&decoder->streams, value.id, &event)
				 : model_stream(model, event, NO_CPU, ++decoder->read_values);

		model_add_count(model, model_thread_stream(model, stream, thread), count,
				is_real_time(record->time) ? record->time : 0);
	}
}

/* Before 5.17, perf wrote the CPU's index in the event's map where it now writes its number. */
static int64_t cpu_of_stat(const struct perf_info *info, uint32_t event, int32_t recorded)
{
	const struct perf_event *owner = &info->events.items[event];
	const int32_t *cpus = owner->cpus.count ? owner->cpus.items : info->cpus.items;
	const size_t count = owner->cpus.count ?: info->cpus.count;
	const char *version = NULL;

	vec_each(entry, &info->metadata)
		if (strcmp(entry->key, "version") == 0)
			version = entry->value;
	if (recorded >= 0 && info->dialect == DIALECT_PERF && release_is_before(version, 5, 17))
		recorded = (size_t)recorded < count ? cpus[recorded] : NO_CPU;
	return recorded < 0 ? NO_CPU : recorded;
}

static uint32_t thread_of_stat(struct decoder *decoder, uint32_t index)
{
	const struct perf_info *info = decoder->info;
	const struct perf_thread *entry =
		index < info->threads.count ? &info->threads.items[index] : NULL;

	if (!entry || entry->tid <= 0)
		return 0;
	/* The map gives no pid, so each of its threads stands as a process. */
	if (entry->comm && *entry->comm)
		model_name_thread(decoder->model, entry->tid, entry->tid, entry->comm, false);
	return model_thread(decoder->model, entry->tid, entry->tid);
}

void decode_stat(struct decoder *decoder, const struct perf_record *record,
		 const struct perf_stat *stat)
{
	const struct perf_info *info = decoder->info;
	struct model *model = decoder->model;
	const uint32_t index = perf_info_find_id(info, stat->id);

	if (index == PERF_NO_INDEX) {
		diag_note(decoder->diags, &count_skipped, record->offset,
			  "a STAT record has id %" PRIu64 ", which no event has; perf writes such "
			  "a record for an event that it could not open",
			  stat->id);
		return;
	}
	struct listed_stream *listed = &decoder->streams.listed.items[index];

	if (!listed->has_stat)
		model_set_stream_cpu(model, listed->stream,
				     cpu_of_stat(info, info->ids.items[index].event, stat->cpu));
	listed->has_stat = true;
	model_add_round_count(
		model,
		model_thread_stream(model, listed->stream,
				    thread_of_stat(decoder, stat->thread_index)),
		(struct count){ stat->value, stat->enabled, stat->running, true, true });
}
