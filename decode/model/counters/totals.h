/* From running totals to deltas. */
#pragma once

#include "base/diag.h"
#include "formats/db/loader.h"

/* 104 days in ns. Nothing counts so much for one sample, and a few such would overflow a sum. */
static inline bool is_impossible_weight(uint64_t weight)
{
	return weight >= BIT(53);
}

extern const struct diag_kind impossible_weight;

/* The last of a series of running totals. A zeroed one precedes the first. */
struct totals {
	bool is_set;
	uint64_t value, enabled, running;
};

struct delta {
	bool is_known; /* a total that fell has none */
	uint64_t value;
};

static inline struct delta delta_advance(uint64_t *last, uint64_t now)
{
	const struct delta delta = { now >= *last, now >= *last ? now - *last : 0 };

	*last = now;
	return delta;
}

#define DB_DELTA(is_recorded, delta) DB_INT_IF((is_recorded) && (delta).is_known, (delta).value)
