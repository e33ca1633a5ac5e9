/* Pairs the beginnings and ends of throttles into intervals, by the kernel's stream id. */
#pragma once

#include "decode/model/counters/streams.h"

struct throttle {
	uint64_t kernel_stream_id;
	bool is_open;
	uint32_t stream, thread;
	int64_t cpu;
	uint64_t start;
};

struct throttle_summary {
	uint32_t stream;
	int64_t cpu; /* NO_CPU if there were several */
	uint64_t throttles, duration;
	struct time_span span;
};

struct throttles {
	struct streams *streams;
	struct db_loader *loader;
	VEC(struct throttle) latest; /* of each kernel stream id */
	struct table index;
	VEC(struct throttle_summary) summaries;
	uint64_t rows;
};

void throttles_add(struct throttles *throttles, const struct throttle_change *change);
/* Appends the intervals that never closed. */
void throttles_finish(struct throttles *throttles);
void throttles_store(const struct throttles *throttles);
void throttles_free(struct throttles *throttles);

/* Whether the counter was stopped since its last reading, which `is_sampler`'s overflow took. */
static inline bool stream_take_throttle(struct stream *stream, bool is_sampler)
{
	const bool was_stopped = stream->was_throttled || stream->throttle == THROTTLE_ON;

	if (stream->throttle == THROTTLE_JUST_BEGUN)
		stream->throttle = THROTTLE_ON;
	else if (is_sampler) /* so it runs again, even if its UNTHROTTLE was lost */
		stream->throttle = THROTTLE_NONE;
	stream->was_throttled = false;
	return was_stopped;
}
