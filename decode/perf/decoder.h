/* The parts of one conversion, and what is done with each record. Private to decode/. */
#pragma once

#include "decode/model/counters.h"
#include "decode/model/off_cpu.h"
#include "decode/model/readings.h"
#include "decode/model/throttles.h"
#include "decode/perf/chain.h"
#include "decode/perf/details.h"

struct waiting_sample {
	uint64_t time, ip, period, reading;
	uint32_t event, task, stream, ip_location;
	int32_t cpu;
	uint8_t flags;
	bool has_time, has_cpu, has_ip;
};

/* Samples whose rows and weights wait for their stacks, which are interned in batches. */
struct waiting_samples {
	struct waiting_sample rows[STACK_BATCH];
	size_t count;
	VEC(struct profile_share) shares; /* with an index into `rows` for a stack */
};

struct decoder {
	const struct perf_info *info;
	struct db_loader *loader;
	struct workers *workers;
	struct diags diags; /* apart from the reader's, which may be on another thread */

	struct events events;
	struct streams streams;
	struct tasks tasks;
	struct dsos dsos;
	struct maps maps;
	struct stacks stacks;
	struct deferred_queue deferred;
	struct chains chains;
	struct details details;
	struct readings readings;
	struct counters counters;
	struct throttles throttles;
	struct losses losses;
	struct off_cpu off_cpu;
	struct profile profile;
	struct frames frames;
	struct call_tree call_tree;

	struct waiting_samples waiting;
	uint64_t samples;
	struct time_span sample_span, record_span;
};

/* Both return false for a malformed record. */
bool decode_sample(struct decoder *decoder, const struct perf_record *record);
bool decode_sideband(struct decoder *decoder, const struct perf_record *record);
/* Before a map can change, and at the end. Returns the last sample's stack. */
uint32_t decode_waiting_samples(struct decoder *decoder);
