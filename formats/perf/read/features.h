/* Header features, whether sections of a file or records of a pipe. */
#pragma once

#include "formats/perf/read/info_builder.h"

/* How many of a section's `size` bytes feature_read() needs. */
uint64_t feature_bytes_wanted(uint64_t feature, uint64_t size);
/* A damaged or unknown one is noted, and costs nothing else. */
void feature_read(struct info_builder *b, uint64_t feature, const uint8_t *bytes, size_t size);
void feature_note_damage(struct info_builder *b, uint64_t feature);
/* What its mere presence tells, which holds even if its section is lost. */
void feature_announce(struct info_builder *b, uint64_t feature);

/* The readers of single features follow. Each marks damage as an overrun of its cursor. */

/* A length, then that many bytes, NUL-padded. Gives "" on an overrun. */
struct header_string {
	int length;
	const char *chars;
};

struct header_string take_header_string(struct cursor *c);
/* For "%.*s". */
#define STRING_ARGS(string) (string).length, (string).chars

void feature_cpu_counts(struct info_builder *b, struct cursor *c);
void feature_cpu_topology(struct info_builder *b, struct cursor *c);
void feature_numa_topology(struct info_builder *b, struct cursor *c);
void feature_memory_topology(struct info_builder *b, struct cursor *c);
void feature_hybrid_topology(struct info_builder *b, struct cursor *c);
void feature_caches(struct info_builder *b, struct cursor *c);
void feature_pmu_mappings(struct info_builder *b, struct cursor *c);
void feature_cpu_pmu_caps(struct info_builder *b, struct cursor *c);
void feature_pmu_caps(struct info_builder *b, struct cursor *c);

void feature_event_descriptions(struct info_builder *b, struct cursor *c);
void feature_groups(struct info_builder *b, struct cursor *c);
void feature_build_ids(struct info_builder *b, struct cursor *c);
void feature_tracing_data(struct info_builder *b, struct cursor *c);
void feature_simpleperf_meta_info(struct info_builder *b, struct cursor *c);

/* These two are also records. `c` is over one entry, without any record header. */
void feature_build_id(struct info_builder *b, struct cursor *c, uint16_t misc, bool has_pid);
void feature_event_type(struct info_builder *b, struct cursor *c);
