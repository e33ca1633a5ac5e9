/* The parts of a sample that most recordings lack: memory fields, registers, branches, RAW. */
#pragma once

#include "decode/perf/event_states.h"
#include "decode/perf/tracepoints/words/words.h"
#include "formats/perf/read/records.h"

#define DETAIL_FIELDS                                                                              \
	(SAMPLE_ADDR | SAMPLE_STREAM_ID | SAMPLE_RAW | SAMPLE_BRANCH_STACK | SAMPLE_REGS_USER |    \
	 SAMPLE_STACK_USER | SAMPLE_WEIGHT | SAMPLE_DATA_SRC | SAMPLE_TRANSACTION |                \
	 SAMPLE_REGS_INTR | SAMPLE_PHYS_ADDR | SAMPLE_AUX | SAMPLE_CGROUP |                        \
	 SAMPLE_DATA_PAGE_SIZE | SAMPLE_CODE_PAGE_SIZE | SAMPLE_WEIGHT_STRUCT)

struct cgroup {
	uint64_t kernel_id;
	const char *path;
};

struct register_name {
	bool is_user;
	uint8_t number;
};

struct details {
	const struct perf_info *info;
	struct model *model;
	struct db_loader *loader;
	struct diags *diags;
	VEC(struct cgroup) cgroups;
	VEC(uint64_t) data_sources;
	VEC(struct register_name) register_names;
	struct table cgroup_index, data_source_index, register_index;
	uint64_t branch_rows, register_rows;
	struct words words;
	struct text json;
	struct arena paths;
};

struct detailed_sample {
	uint64_t id, offset;
	const struct perf_sample *sample;
	const struct perf_attr *attr;
	const struct event_state *event;
};

/* For the sample that the model was given last. */
void details_add(struct details *details, const struct detailed_sample *sample);
void details_name_cgroup(struct details *details, const struct perf_cgroup *cgroup);
struct footprint details_footprint(const struct details *details);
void details_store(const struct details *details);
void details_free(struct details *details);
