/* The counter values that a sample carries (PERF_SAMPLE_READ), and their deltas. */
#pragma once

#include "decode/model/counter_summary.h"
#include "decode/model/events.h"
#include "decode/model/losses.h"

struct reading_summary {
	uint32_t stream, first_stream;
	uint32_t flags;
	uint64_t format;
	uint64_t readings, delta, first_delta, enabled, running, period;
	struct time_span span;
	struct falls falls;
	uint64_t running_above_enabled;
};

/* One value of the reading in hand. */
struct member {
	uint32_t stream, event, position;
	struct perf_read_value read;
	struct delta delta;
	bool went_backwards;
	uint64_t value_before;
};

struct readings {
	struct events *events;
	struct streams *streams;
	const struct losses *losses;
	struct db_loader *loader;
	struct diags *diags;
	VEC(struct member) members; /* of the last reading, by position */
	VEC(struct reading_summary) summaries;
	uint64_t rows;
};

struct reading_sample {
	const struct perf_record *record;
	const struct perf_sample *sample;
	uint32_t stream; /* as the record gives it; changed to the counter that sampled */
	uint32_t thread; /* 0 when unknown */
	uint64_t time, period;
};

/* Returns the id of the reading's first row, or 0 if no value could be placed. */
uint64_t readings_add(struct readings *readings, struct reading_sample *sample);
void readings_store(const struct readings *readings);
void readings_free(struct readings *readings);
