/* Counts without a sample: a thread's when it exits, and the rounds of `perf stat`. */
#pragma once

#include "base/diag.h"
#include "decode/model/counters/counter_summary.h"
#include "decode/model/counters/streams.h"

struct stream_count {
	uint32_t stream;
	struct count now;
};

struct counts {
	struct streams *streams;
	struct db_loader *loader;
	struct diags *diags;
	VEC(struct stream_count) awaiting_round;
	VEC(struct counter_summary) summaries;
	uint32_t run, round; /* those finished */
	uint64_t rows;
};

void counts_add(struct counts *counts, uint32_t stream, struct count count, uint64_t time);
void counts_end_round(struct counts *counts, uint64_t elapsed_ns, bool is_final);
void counts_store(const struct counts *counts);
void counts_free(struct counts *counts);
