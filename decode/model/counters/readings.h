/* The counter values that a sample carries, and their deltas. */
#pragma once

#include "base/diag.h"
#include "decode/model/counters/counter_summary.h"
#include "decode/model/counters/losses.h"

struct reading_summary {
	uint32_t stream, first_stream;
	uint32_t flags;
	bool has_enabled, has_running;
	uint64_t readings, delta, first_delta, enabled, running, period;
	struct time_span span;
	struct peak largest_delta;
	struct falls falls;
	uint64_t running_above_enabled;
};

/* One value of the reading in hand. */
struct member {
	const struct member_value *read;
	struct delta delta;
	bool went_backwards;
	uint64_t value_before;
};

struct readings {
	struct streams *streams;
	const struct losses *losses;
	struct db_loader *loader;
	struct diags *diags;
	VEC(struct member) members; /* of the last reading, by position */
	VEC(struct reading_summary) summaries;
	uint64_t rows, delta_sum;
};

/* Returns the id of the reading's first row. Changes `*stream` to the member that sampled. */
uint64_t readings_add(struct readings *readings, const struct sample *sample, uint64_t time,
		      uint64_t period, uint32_t *stream);
void readings_store(const struct readings *readings);
void readings_free(struct readings *readings);
