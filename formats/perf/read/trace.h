/* The records that carry a hardware trace. Only Arm SPE's is read; the others are skipped. */
#pragma once

#include "base/cursor.h"
#include "formats/perf/read/info_builder.h"
#include "formats/perf/read/reader.h"

/* Whose buffer held a trace. */
struct perf_trace_origin {
	uint32_t ring;
	int32_t tid, cpu; /* -1: any */
};

/* AUXTRACE_INFO. */
void trace_read_info(struct info_builder *b, struct cursor *c);
/* AUXTRACE. False unless the record holds an SPE trace. */
bool perf_parse_trace(const struct perf_info *info, const struct perf_record *record,
		      struct perf_trace_origin *origin, struct cursor *trace);

/* What the recording says of that CPU's SPE, or else of any CPU's. */
struct perf_spe_core perf_spe_core(const struct perf_info *info, int32_t cpu);
/* The time of a reading of the system counter, on the recording's clock; 0 if unknown. */
uint64_t perf_time_of_ticks(const struct perf_info *info, uint64_t ticks);
