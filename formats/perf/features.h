/* Header features, whether sections of a file or records of a pipe. */
#pragma once

#include "formats/perf/builder.h"

/* How many of a section's `size` bytes feature_read() needs. */
uint64_t feature_bytes_wanted(uint64_t feature, uint64_t size);
/* A damaged or unknown one is noted, and costs nothing else. */
void feature_read(struct builder *b, uint64_t feature, const uint8_t *bytes, size_t size);
void feature_note_damage(struct builder *b, uint64_t feature);
/* What its mere presence tells, which holds even if its section is lost. */
void feature_announce(struct builder *b, uint64_t feature);

/* The readers of single features follow. Each marks damage as an overrun of its cursor. */

/* A length, then that many bytes, NUL-padded. Gives "" on an overrun. */
struct header_string {
	int length;
	const char *chars;
};

struct header_string take_header_string(struct cursor *c);
/* For "%.*s". */
#define STRING_ARGS(string) (string).length, (string).chars

void read_cpu_counts(struct builder *b, struct cursor *c);
void read_cpu_topology(struct builder *b, struct cursor *c);
void read_numa_topology(struct builder *b, struct cursor *c);
void read_memory_topology(struct builder *b, struct cursor *c);
void read_hybrid_topology(struct builder *b, struct cursor *c);
void read_caches(struct builder *b, struct cursor *c);
void read_pmu_mappings(struct builder *b, struct cursor *c);
void read_cpu_pmu_caps(struct builder *b, struct cursor *c);
void read_pmu_caps(struct builder *b, struct cursor *c);

void read_event_descriptions(struct builder *b, struct cursor *c);
void read_groups(struct builder *b, struct cursor *c);
void read_build_ids(struct builder *b, struct cursor *c);
void read_tracing_data(struct builder *b, struct cursor *c);
void read_simpleperf_meta_info(struct builder *b, struct cursor *c);

/* These two are also records. `c` is over one entry, without any record header. */
void read_build_id(struct builder *b, struct cursor *c, uint16_t misc, bool has_pid);
void read_event_type(struct builder *b, struct cursor *c);
