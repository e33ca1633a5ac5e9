/* Where one counter ended up in one run, however it was reported. */
#pragma once

#include "decode/model/counters/totals.h"
#include "decode/model/rows.h"

/* As _counter_summary.source stores them. */
enum count_source {
	SOURCE_READING,
	SOURCE_STAT,
	SOURCE_READ,
};

/* The times that a running total fell, and the first of them. */
struct falls {
	uint64_t count;
	uint64_t time, from, to;
};

struct counter_summary {
	uint32_t stream;
	enum count_source source;
	uint32_t run; /* from 1; 0 unless the source is STAT */
	bool has_enabled, has_running;
	uint64_t readings, running_above_enabled;
	struct totals last;
	struct time_span span;
	struct falls falls;
};

static inline void falls_include(struct falls *falls, struct falls more)
{
	const uint64_t count = falls->count + more.count;

	if (more.count && (!falls->count || more.time < falls->time))
		*falls = more;
	falls->count = count;
}

void counter_summary_store(const struct counter_summary *summary, struct db_loader *loader);
