/* The words for perf's numbers. */
#pragma once

#include "base/text.h"
#include "formats/perf/info.h"

/* "SAMPLE", "MMAP2"..., or "UNKNOWN_<number>". */
void perf_add_record_name(struct text *text, uint32_t type);

bool perf_record_is_known(uint32_t type);

/* "HOSTNAME", "BUILD_ID"..., or "UNKNOWN_<number>". */
void perf_add_feature_name(struct text *text, uint64_t feature);

/* What perf calls an event that has no recorded name, such as "cycles:u". */
void perf_event_usual_name(struct text *text, const struct perf_attr *attr);

/* The PMU that counts the event, such as "cpu_atom" or "software", or NULL. */
const char *perf_event_pmu(const struct perf_info *info, const struct perf_attr *attr);

/* Every field and flag, as one JSON object keyed by the kernel's names. */
void perf_add_attr_json(struct text *text, const struct perf_attr *attr);

/* "monotonic", "boottime"...; "perf" for the kernel's default. */
const char *perf_clock_name(const struct perf_attr *attr);

/* The name of bit `number` of a register mask on `arch` (as uname spells it), or NULL. */
const char *perf_register_name(const char *arch, unsigned number);

/* A data_src in words, such as "load" and "L2 hit". A part that it does not give stays empty. */
struct perf_data_source {
	char operation[48], level[160], snoop[48], tlb[80], lock[16], blocked[32];
};

void perf_describe_data_source(uint64_t data_src, struct perf_data_source *out);
