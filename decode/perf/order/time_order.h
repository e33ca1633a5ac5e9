/* A recording's records in time order. */
#pragma once

#include "formats/perf/read/spe.h"
#include "formats/perf/read/trace.h"

struct order;

/* An AUXTRACE record comes out as one for each SPE record in its trace, with this for a body. */
struct spe_piece {
	struct perf_trace_origin origin;
	struct spe_record record;
	bool is_damaged;
};

/* perf stamps the off-CPU totals that it adds at exit from here up. */
#define FIRST_FAKE_TIME 0xffffffff00000000ULL

static inline bool is_real_time(uint64_t time)
{
	return time && time < FIRST_FAKE_TIME;
}

struct order *order_new(struct perf_reader *reader);
void order_free(struct order *order);

/* As perf_reader_next(). Records without a time, which set the scene, come as they are read. */
enum perf_next order_next(struct order *order, struct perf_record *record, struct error *err);
