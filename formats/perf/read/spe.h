/*
 * Arm's Statistical Profiling Extension. Its trace is a row of records, one for each sampled
 * instruction, and a record is a row of packets. The Arm Architecture Reference Manual has the
 * format, in "Statistical Profiling Extension Sample Record Specification".
 */
#pragma once

#include "base/cursor.h"

enum spe_operation {
	SPE_OTHER,
	SPE_LOAD,
	SPE_STORE,
	SPE_BRANCH,
};

/* The bits of the events packet. */
enum spe_event {
	SPE_L1_ACCESS = 1 << 2,
	SPE_L1_MISS = 1 << 3,
	SPE_TLB_ACCESS = 1 << 4,
	SPE_TLB_MISS = 1 << 5,
	SPE_NOT_TAKEN = 1 << 6,
	SPE_MISPREDICTED = 1 << 7,
	SPE_LAST_LEVEL_ACCESS = 1 << 8,
	SPE_LAST_LEVEL_MISS = 1 << 9,
	SPE_REMOTE = 1 << 10,
	SPE_L2_ACCESS = 1 << 19,
	SPE_L2_MISS = 1 << 20,
	SPE_MODIFIED = 1 << 21,
	SPE_RECENTLY_FETCHED = 1 << 22,
	SPE_SNOOPED = 1 << 23,
};

/* What a record lacks is 0. */
struct spe_record {
	uint64_t ip, target, address, physical_address;
	uint64_t ticks; /* of the system counter */
	uint32_t events;
	int32_t tid;
	uint16_t latency, source;
	enum spe_operation operation;
	bool has_ip, has_tid, has_source, is_kernel;
};

enum spe_next {
	SPE_RECORD,
	SPE_DAMAGED, /* a record that is cut short, lacks an address or holds a stray byte */
	SPE_END,
};

/* Takes the next record off the trace. */
enum spe_next spe_next(struct cursor *trace, struct spe_record *record);

/* As perf_mem_data_src, or 0 if it touched no memory. `midr` names the core, or is 0. */
uint64_t spe_data_source(const struct spe_record *record, uint64_t midr);
