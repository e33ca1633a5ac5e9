/* The parts of the model. Private to decode/model. */
#pragma once

#include "decode/model/code/chain_repair.h"
#include "decode/model/counters/counts.h"
#include "decode/model/counters/readings.h"
#include "decode/model/counters/throttles.h"
#include "decode/model/events.h"
#include "decode/model/model.h"
#include "decode/model/spans/spans.h"
#include "decode/model/waits/states.h"

/* A sample's row, less its stack. */
struct waiting_sample {
	uint64_t time, ip, period, reading;
	uint32_t event, task, stream, ip_location;
	int32_t cpu;
	uint8_t flags, end;
	bool has_time, has_cpu, has_ip, follows_frame_pointers;
};

/* Samples whose rows and weights wait for their stacks, which are interned in batches. */
struct sample_batch {
	struct waiting_sample rows[STACK_BATCH];
	size_t count;
	VEC(struct profile_share) shares; /* with an index into `rows` for a stack */
	struct stack_owner last_owner;
	uint32_t last_stack; /* of the batch before */
};

struct model {
	struct db_loader *loader;
	const struct decode_options *options;
	struct workers *workers;
	struct diags diags; /* apart from the reader's, which may be on another thread */

	struct events events;
	struct streams streams;
	struct tasks tasks;
	struct dsos dsos;
	struct maps maps;
	struct stacks stacks;
	struct chain_repair chain_repair;
	struct readings readings;
	struct counts counts;
	struct throttles throttles;
	struct losses losses;
	struct waits waits;
	struct coverage coverage;
	bool has_coverage;
	struct spans spans;
	struct profile profile;
	struct frames frames;
	struct call_tree call_tree;

	struct sample_batch batch;
	uint64_t samples, period_sum;
	struct time_span sample_span, other_span;
};

/* Before a map can change, and at the end. */
void model_end_batch(struct model *model);
