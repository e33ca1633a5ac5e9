/* From running totals to deltas. */
#pragma once

#include "formats/db/loader.h"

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
