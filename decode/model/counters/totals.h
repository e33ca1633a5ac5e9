/* From running totals to deltas. */
#pragma once

#include "base/diag.h"
#include "formats/db/loader.h"

/*
 * False, with nothing added, for a weight that no counter can give. 2^53 ns are 104 days, and no
 * sum of a recording's weights may pass what SQLite can hold.
 */
static inline bool add_possible_weight(uint64_t *sum, uint64_t weight)
{
	const bool is_possible = weight < BIT(53) && *sum + weight <= INT64_MAX;

	*sum += is_possible ? weight : 0;
	return is_possible;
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
