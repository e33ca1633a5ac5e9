/* Running counters: one for each kernel id, and each thread under inherit. Ids are 1-based. */
#pragma once

#include "base/table.h"
#include "base/vec.h"
#include "decode/model/counters/totals.h"
#include "decode/model/rows.h"

#define NO_RING UINT32_MAX

enum reading_flag {
	READING_FIRST = 1,
	READING_SPANS_THROTTLE = 2,
	READING_SPANS_LOSS = 4,
	READING_KINDS = 8,
};

enum throttle_state {
	THROTTLE_NONE,
	THROTTLE_JUST_BEGUN, /* the sample that caused it is still to come */
	THROTTLE_ON,
};

struct stream {
	uint32_t event;
	bool has_kernel_id, has_target;
	uint64_t kernel_id;
	struct stream_target target;
	int64_t cpu; /* for one whose target names none */
	uint32_t thread;
	uint32_t shared; /* the stream of the same id without a thread; itself if it has none */

	struct totals sampled;
	uint32_t counter_summary; /* of its counts, in the latest run */
	uint32_t throttle_summary;
	uint32_t reading_summaries[READING_KINDS];
	uint32_t last_sample_summary;

	enum throttle_state throttle;
	bool was_throttled; /* since its last reading */
	uint64_t discards;  /* reports of samples that the hardware dropped */
	uint64_t loss_epoch, lost_as_read;
	bool has_lost_total;
	uint64_t lost_total;
};

/* The largest of some values, and when it was seen. */
struct peak {
	uint64_t value, time;
};

static inline void peak_include(struct peak *peak, uint64_t value, uint64_t time)
{
	if (UNLIKELY(value > peak->value))
		*peak = (struct peak){ value, time };
}

struct sample_summary {
	uint32_t stream;
	int64_t cpu;
	uint64_t samples, period;
	struct time_span span;
	struct peak largest_period, longest_gap;
};

struct streams {
	VEC(struct stream) list;
	struct table of_event, of_thread;
	VEC(struct sample_summary) summaries;
	struct table summary_index;
};

static inline struct stream *stream_at(const struct streams *streams, uint32_t id)
{
	return &streams->list.items[id - 1];
}

uint32_t streams_add_with_id(struct streams *streams, uint32_t event, uint64_t kernel_id);
uint32_t streams_of_event(struct streams *streams, uint32_t event, int64_t cpu, uint32_t tag);
/* One thread's own copy of an inherited counter; `shared` itself for thread 0. */
uint32_t streams_of_thread(struct streams *streams, uint32_t shared, uint32_t thread);

/* NULL when unknown. */
static inline const struct stream_target *stream_target(const struct streams *streams, uint32_t id)
{
	const struct stream *shared = stream_at(streams, stream_at(streams, id)->shared);

	return shared->has_target ? &shared->target : NULL;
}

/* NO_CPU when unknown or not bound to one. */
static inline int64_t stream_cpu(const struct streams *streams, uint32_t id)
{
	const struct stream_target *target = stream_target(streams, id);

	return target && target->cpu >= 0 ? target->cpu : stream_at(streams, id)->cpu;
}

static inline uint32_t stream_ring(const struct streams *streams, uint32_t id)
{
	const struct stream_target *target = stream_target(streams, id);

	return target ? target->ring : NO_RING;
}

void streams_count_sample(struct streams *streams, uint32_t id, int64_t cpu, uint64_t time,
			  uint64_t period);

void streams_store(const struct streams *streams, struct db_loader *loader);
void streams_free(struct streams *streams);
