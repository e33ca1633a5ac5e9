#include "decode/model/counters/streams.h"

static uint32_t add(struct streams *streams, struct stream stream)
{
	const uint32_t id = (uint32_t)streams->list.count + 1;

	stream.shared = stream.shared ?: id;
	vec_push(&streams->list, stream);
	return id;
}

uint32_t streams_add_with_id(struct streams *streams, uint32_t event, uint64_t kernel_id)
{
	return add(streams, (struct stream){ .event = event,
					     .has_kernel_id = true,
					     .kernel_id = kernel_id,
					     .cpu = NO_CPU });
}

uint32_t streams_of_event(struct streams *streams, uint32_t event, int64_t cpu, uint32_t tag)
{
	const struct key key = KEY(cpu, (uint64_t)event << 32 | tag);
	uint32_t id = table_get(&streams->of_event, key);

	if (UNLIKELY(!id)) {
		id = add(streams, (struct stream){ .event = event, .cpu = cpu });
		table_put(&streams->of_event, key, id);
	}
	return id;
}

uint32_t streams_of_thread(struct streams *streams, uint32_t shared, uint32_t thread)
{
	if (!thread)
		return shared;
	uint32_t id = table_get(&streams->of_thread, KEY(shared, thread));

	if (!id) {
		const struct stream *parent = stream_at(streams, shared);

		id = add(streams, (struct stream){ .event = parent->event,

						   .has_kernel_id = parent->has_kernel_id,
						   .kernel_id = parent->kernel_id,
						   .cpu = parent->cpu,
						   .thread = thread,
						   .shared = shared });
		table_put(&streams->of_thread, KEY(shared, thread), id);
	}
	return id;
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
	peak_include(&summary->largest_period, period, time);
	if (summary->span.last && time > summary->span.last)
		peak_include(&summary->longest_gap, time - summary->span.last, time);
	span_include(&summary->span, time);
}

void streams_store(const struct streams *streams, struct db_loader *loader)
{
	vec_each(stream, &streams->list) {
		const uint32_t id = ID_OF(stream, &streams->list);
		const struct stream_target *target = stream_target(streams, id);
		const int64_t cpu = stream_cpu(streams, id);

		db_insert(loader, _stream, .id = DB_INT(id), .event_id = DB_INT(stream->event + 1),
			  .kernel_id = DB_INT_IF(stream->has_kernel_id, stream->kernel_id),
			  .cpu = DB_CPU(cpu), .thread_id = DB_ID(stream->thread),
			  .target_tid = DB_INT_IF(target, target ? target->tid : 0),
			  .ring = DB_INT_IF(target, stream_ring(streams, id)),
			  .lost = DB_INT_IF(stream->has_lost_total, stream->lost_total));
	}
	vec_each(summary, &streams->summaries)
		db_insert(loader, _sample_summary, .stream_id = DB_INT(summary->stream),
			  .cpu = DB_CPU(summary->cpu), .samples = DB_INT(summary->samples),
			  .period = DB_INT(summary->period),
			  .first_ts = DB_TIME(summary->span.first),
			  .last_ts = DB_TIME(summary->span.last),
			  .largest_period = DB_INT(summary->largest_period.value),
			  .largest_period_ts = DB_TIME(summary->largest_period.time),
			  .longest_gap = DB_TIME(summary->longest_gap.value),
			  .longest_gap_end_ts = DB_TIME(summary->longest_gap.time));
}

void streams_free(struct streams *streams)
{
	vec_free(&streams->list);
	vec_free(&streams->summaries);
	table_free(&streams->of_event);
	table_free(&streams->of_thread);
	table_free(&streams->summary_index);
}
