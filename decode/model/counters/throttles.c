#include "decode/model/counters/throttles.h"

static void summarize(struct throttles *throttles, const struct throttle *throttle, uint64_t end)
{
	uint32_t *id = &stream_at(throttles->streams, throttle->stream)->throttle_summary;
	const uint64_t start = throttle->is_open ? throttle->start : 0;

	if (!*id) {
		vec_push(&throttles->summaries,
			 { .stream = throttle->stream, .cpu = throttle->cpu });
		*id = (uint32_t)throttles->summaries.count;
	}
	struct throttle_summary *summary = &throttles->summaries.items[*id - 1];

	if (summary->cpu != throttle->cpu)
		summary->cpu = NO_CPU;
	summary->throttles++;
	if (throttle->is_open && end > start)
		summary->duration += end - start;
	span_include(&summary->span, start);
	span_include(&summary->span, end);
}

static void append(struct throttles *throttles, struct throttle *throttle, bool has_end,
		   uint64_t end)
{
	summarize(throttles, throttle, end);
	db_append(throttles->loader, _throttle, .id = DB_INT(++throttles->rows),
		  .stream_id = DB_INT(throttle->stream), .cpu = DB_CPU(throttle->cpu),
		  .start_ts = DB_INT_IF(throttle->is_open, throttle->start),
		  .end_ts = DB_INT_IF(has_end, end), .thread_id = DB_ID(throttle->thread),
		  .kernel_stream_id = DB_INT(throttle->kernel_stream_id));
	throttle->is_open = false;
}

static struct throttle *latest_of(struct throttles *throttles, uint64_t kernel_stream_id)
{
	uint32_t id = table_get(&throttles->index, KEY(kernel_stream_id, 0));

	if (!id) {
		vec_push(&throttles->latest, { .kernel_stream_id = kernel_stream_id });
		id = (uint32_t)throttles->latest.count;
		table_put(&throttles->index, KEY(kernel_stream_id, 0), id);
	}
	return &throttles->latest.items[id - 1];
}

void throttles_add(struct throttles *throttles, const struct throttle_change *change)
{
	struct throttle *throttle = latest_of(throttles, change->kernel_stream_id);
	const bool begins = change->begins;

	if (begins && throttle->is_open)
		append(throttles, throttle, false, 0);
	if (!throttle->is_open) {
		throttle->thread = change->moment.thread;
		throttle->cpu = change->moment.cpu;
		throttle->stream = streams_of_thread(throttles->streams, change->stream,
						     change->is_by_thread ? throttle->thread : 0);
	}

	struct stream *stream = stream_at(throttles->streams, throttle->stream);

	stream->was_throttled |= !begins || stream->throttle != THROTTLE_NONE;
	stream->throttle = begins ? THROTTLE_JUST_BEGUN : THROTTLE_NONE;
	if (begins) {
		throttle->is_open = true;
		throttle->start = change->moment.time;
	} else {
		append(throttles, throttle, true, change->moment.time);
	}
}

void throttles_finish(struct throttles *throttles)
{
	vec_each(throttle, &throttles->latest)
		if (throttle->is_open)
			append(throttles, throttle, false, 0);
}

void throttles_store(const struct throttles *throttles)
{
	vec_each(summary, &throttles->summaries)
		db_insert(throttles->loader, _throttle_summary,
			  .stream_id = DB_INT(summary->stream), .cpu = DB_CPU(summary->cpu),
			  .throttles = DB_INT(summary->throttles),
			  .duration = DB_INT(summary->duration),
			  .first_ts = DB_TIME(summary->span.first),
			  .last_ts = DB_TIME(summary->span.last));
}

void throttles_free(struct throttles *throttles)
{
	vec_free(&throttles->summaries);
	vec_free(&throttles->latest);
	table_free(&throttles->index);
}
