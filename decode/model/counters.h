/* Counts without a sample: READ records, and the STAT records of `perf stat record`. */
#pragma once

#include "decode/model/counter_summary.h"
#include "decode/model/streams.h"
#include "decode/model/tasks.h"

struct count {
	uint32_t stream;
	uint64_t format; /* which of the times it has */
	struct totals now;
};

struct counters {
	struct streams *streams;
	struct tasks *tasks;
	struct db_loader *loader;
	struct diags *diags;
	VEC(struct count) awaiting_round;
	VEC(struct counter_summary) summaries;
	uint32_t run, round; /* those finished */
	uint64_t rows;
};

void counters_add_read(struct counters *counters, const struct perf_record *record,
		       const struct perf_read_record *read);
void counters_add_stat(struct counters *counters, const struct perf_record *record,
		       const struct perf_stat *stat);
/* `round` is NULL at the end of the recording. */
void counters_close_round(struct counters *counters, const struct perf_stat_round *round);
void counters_store(const struct counters *counters);
void counters_free(struct counters *counters);
