/* What a recording is to say about itself, and the bytes of each header feature. */
#pragma once

#include "base/text.h"
#include "formats/perf/info.h"

/* Whatever is NULL, zero or empty is left out of the recording. Strings are borrowed. */
struct perf_description {
	/* At least one. A group's members follow their leader. An attr's size may be left 0. */
	VEC(struct perf_event) events;
	/* Those with a `ring` go into ID_INDEX. */
	VEC(struct perf_id) ids;

	const char *hostname, *kernel_release, *recorder_version, *arch, *cpu_model;
	char *const *command_line; /* NULL-terminated */
	uint32_t cpus_possible, cpus_online;
	uint64_t memory_kib;
	VEC(struct perf_pmu) pmus;
	VEC(struct perf_build_id) build_ids;

	/* One moment, as Unix time and on the clock of the first event. */
	uint64_t wall_ns, clock_ns;

	struct text tracing_data;
	bool holds_counts;     /* STAT records rather than samples */
	int compression_level; /* of COMPRESSED records; 0 when there are none */
};

/* The most bytes that one COMPRESSED record unpacks to. */
#define PERF_COMPRESSED_PIECE KIB(60)

void perf_description_free(struct perf_description *description);

/* One size for all the attrs: the smallest that holds them, which is what an older perf reads. */
uint32_t perf_description_attr_size(const struct perf_description *description);
void perf_put_attr(struct text *out, const struct perf_attr *attr, uint32_t size);

/* The ids of one event, as u64s. Gives how many. */
uint32_t perf_put_event_ids(struct text *out, const struct perf_description *description,
			    uint32_t event);

/* Appends the feature's section. False when the description does not have that feature. */
bool perf_put_feature(struct text *out, const struct perf_description *description,
		      enum feature feature);
