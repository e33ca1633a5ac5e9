/* Running counters: one for each kernel id, and each thread under inherit. Ids are 1-based. */
#pragma once

#include "decode/model/rows.h"
#include "decode/model/totals.h"
#include "formats/perf/read/records.h"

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
	uint32_t id_index; /* in info->ids, or PERF_NO_INDEX */
	bool has_kernel_id;
	uint64_t kernel_id;
	int64_t cpu; /* for one that the id index does not place */
	uint32_t thread;
	uint32_t shared; /* the stream of the same id without a thread; itself if it has none */

	struct totals sampled;
	bool has_stat;
	uint32_t counter_summary; /* of its READ or STAT records, in the latest run */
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

struct sample_summary {
	uint32_t stream;
	int64_t cpu;
	uint64_t samples, period;
	struct time_span span;
};

struct streams {
	const struct perf_info *info;
	VEC(struct stream) list;
	VEC(uint32_t) of_id_index;
	struct table of_unlisted_id, of_event, of_thread;
	VEC(struct sample_summary) summaries;
	struct table summary_index;
};

static inline struct stream *stream_at(const struct streams *streams, uint32_t id)
{
	return &streams->list.items[id - 1];
}

/* Takes in the ids that the info has gained. */
void streams_catch_up(struct streams *streams);

/* By kernel id, listed in the header or not; `event` owns one that is not. */
uint32_t streams_of_id(struct streams *streams, uint64_t kernel_id, uint32_t event);
/* For records without an id: `place` is whatever tells the event's counters apart. */
uint32_t streams_of_event(struct streams *streams, uint32_t event, int64_t cpu, uint32_t place);
/* The stream that wrote a record, without regard to threads. */
uint32_t streams_of_record(struct streams *streams, const struct perf_record *record,
			   const struct perf_origin *origin);
/* One thread's own copy of an inherited counter; `shared` itself for thread 0. */
uint32_t streams_of_thread(struct streams *streams, uint32_t shared, uint32_t thread);

/* Whether the event's samples read one thread's own counters. */
static inline bool counts_by_thread(const struct perf_attr *attr)
{
	return attr->flags & ATTR_INHERIT && attr->sample_type & SAMPLE_READ;
}

/* NO_CPU when unknown or not bound to one. */
int64_t stream_cpu(const struct streams *streams, uint32_t id);
/* The record's own CPU, else its stream's. */
int64_t streams_cpu_of(const struct streams *streams, uint32_t id,
		       const struct perf_origin *origin);
/* The record need not belong to any event. */
int64_t streams_cpu_of_record(struct streams *streams, const struct perf_record *record,
			      const struct perf_origin *origin);
/* PERF_NO_INDEX when unknown. */
uint32_t stream_ring(const struct streams *streams, uint32_t id);

void streams_count_sample(struct streams *streams, uint32_t id, int64_t cpu, uint64_t time,
			  uint64_t period);

void streams_store(const struct streams *streams, struct db_loader *loader);
void streams_free(struct streams *streams);
