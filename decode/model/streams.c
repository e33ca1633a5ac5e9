#include "decode/model/streams.h"

static uint32_t add(struct streams *streams, struct stream stream)
{
	const uint32_t id = (uint32_t)streams->list.count + 1;

	stream.shared = stream.shared ?: id;
	vec_push(&streams->list, stream);
	return id;
}

static uint32_t add_with_id(struct streams *streams, uint64_t kernel_id, uint32_t event,
			    uint32_t id_index)
{
	return add(streams, (struct stream){ .event = event,
					     .id_index = id_index,
					     .has_kernel_id = true,
					     .kernel_id = kernel_id,
					     .cpu = NO_CPU });
}

void streams_catch_up(struct streams *streams)
{
	while (streams->of_id_index.count < streams->info->ids.count) {
		const uint32_t index = (uint32_t)streams->of_id_index.count;
		const struct perf_id *id = &streams->info->ids.items[index];

		vec_push(&streams->of_id_index, add_with_id(streams, id->id, id->event, index));
	}
}

uint32_t streams_of_id(struct streams *streams, uint64_t kernel_id, uint32_t event)
{
	const uint32_t index = perf_info_find_id(streams->info, kernel_id);

	if (LIKELY(index != PERF_NO_INDEX))
		return streams->of_id_index.items[index];
	uint32_t id = table_get(&streams->of_unlisted_id, KEY(kernel_id, event));

	if (!id) {
		id = add_with_id(streams, kernel_id, event, PERF_NO_INDEX);
		table_put(&streams->of_unlisted_id, KEY(kernel_id, event), id);
	}
	return id;
}

uint32_t streams_of_event(struct streams *streams, uint32_t event, int64_t cpu, uint32_t place)
{
	const struct key key = KEY(cpu, (uint64_t)event << 32 | place);
	uint32_t id = table_get(&streams->of_event, key);

	if (UNLIKELY(!id)) {
		id = add(streams,
			 (struct stream){ .event = event, .id_index = PERF_NO_INDEX, .cpu = cpu });
		table_put(&streams->of_event, key, id);
	}
	return id;
}

uint32_t streams_of_record(struct streams *streams, const struct perf_record *record,
			   const struct perf_origin *origin)
{
	if (record->id_index != PERF_NO_INDEX)
		return streams->of_id_index.items[record->id_index];
	if (origin->fields & SAMPLE_ID && origin->id)
		return streams_of_id(streams, origin->id, record->event);
	return streams_of_event(streams, record->event, NO_CPU, 0);
}

uint32_t streams_of_thread(struct streams *streams, uint32_t shared, uint32_t thread)
{
	if (!thread)
		return shared;
	uint32_t id = table_get(&streams->of_thread, KEY(shared, thread));

	if (!id) {
		const struct stream *parent = stream_at(streams, shared);

		id = add(streams, (struct stream){ .event = parent->event,
						   .id_index = parent->id_index,
						   .has_kernel_id = parent->has_kernel_id,
						   .kernel_id = parent->kernel_id,
						   .cpu = parent->cpu,
						   .thread = thread,
						   .shared = shared });
		table_put(&streams->of_thread, KEY(shared, thread), id);
	}
	return id;
}

/* Its entry in the id index, or NULL. */
static const struct perf_id *placement(const struct streams *streams, uint32_t id)
{
	const uint32_t index = stream_at(streams, id)->id_index;

	if (index == PERF_NO_INDEX || streams->info->ids.items[index].ring == PERF_NO_INDEX)
		return NULL;
	return &streams->info->ids.items[index];
}

int64_t stream_cpu(const struct streams *streams, uint32_t id)
{
	const struct perf_id *placed = placement(streams, id);

	return placed && placed->cpu >= 0 ? placed->cpu : stream_at(streams, id)->cpu;
}

int64_t streams_cpu_of(const struct streams *streams, uint32_t id, const struct perf_origin *origin)
{
	return origin->fields & SAMPLE_CPU ? (int32_t)origin->cpu : stream_cpu(streams, id);
}

int64_t streams_cpu_of_record(struct streams *streams, const struct perf_record *record,
			      const struct perf_origin *origin)
{
	if (record->event != PERF_NO_INDEX)
		return streams_cpu_of(streams, streams_of_record(streams, record, origin), origin);
	return origin->fields & SAMPLE_CPU ? (int32_t)origin->cpu : NO_CPU;
}

uint32_t stream_ring(const struct streams *streams, uint32_t id)
{
	const struct perf_id *placed = placement(streams, id);

	return placed ? placed->ring : PERF_NO_INDEX;
}

void streams_count_sample(struct streams *streams, uint32_t id, int64_t cpu, uint64_t time,
			  uint64_t period)
{
	uint32_t *summary_id = &stream_at(streams, id)->last_sample_summary;

	if (!*summary_id || streams->summaries.items[*summary_id - 1].cpu != cpu)
		*summary_id = table_get(&streams->summary_index, KEY(id, cpu));
	if (UNLIKELY(!*summary_id)) {
		vec_push(&streams->summaries, { .stream = id, .cpu = cpu });
		*summary_id = (uint32_t)streams->summaries.count;
		table_put(&streams->summary_index, KEY(id, cpu), *summary_id);
	}
	struct sample_summary *summary = &streams->summaries.items[*summary_id - 1];

	summary->samples++;
	summary->period += period;
	span_include(&summary->span, time);
}

void streams_store(const struct streams *streams, struct db_loader *loader)
{
	vec_each(stream, &streams->list) {
		const uint32_t id = ID_OF(stream, &streams->list);
		const struct perf_id *placed = placement(streams, id);
		const int64_t cpu = stream_cpu(streams, id);

		db_insert(loader, _stream, .id = DB_INT(id), .event_id = DB_INT(stream->event + 1),
			  .kernel_id = DB_INT_IF(stream->has_kernel_id, stream->kernel_id),
			  .cpu = DB_CPU(cpu), .thread_id = DB_ID(stream->thread),
			  .target_tid = DB_INT_IF(placed, placed ? placed->tid : 0),
			  .ring = DB_INT_IF(placed, stream_ring(streams, id)),
			  .lost = DB_INT_IF(stream->has_lost_total, stream->lost_total));
	}
	vec_each(summary, &streams->summaries)
		db_insert(loader, _sample_summary, .stream_id = DB_INT(summary->stream),
			  .cpu = DB_CPU(summary->cpu), .samples = DB_INT(summary->samples),
			  .period = DB_INT(summary->period),
			  .first_ts = DB_TIME(summary->span.first),
			  .last_ts = DB_TIME(summary->span.last));
}

void streams_free(struct streams *streams)
{
	vec_free(&streams->list);
	vec_free(&streams->of_id_index);
	vec_free(&streams->summaries);
	table_free(&streams->of_unlisted_id);
	table_free(&streams->of_event);
	table_free(&streams->of_thread);
	table_free(&streams->summary_index);
}
