/* A sample's whole stack, from its ip, call chain, deferred part, stack copy or LBR. */
#pragma once

#include "decode/model/stacks.h"
#include "decode/perf/deferred.h"
#include "decode/unwind/unwind.h"

struct chains {
	struct stacks *stacks;
	const struct deferred_queue *deferred;
	struct unwinder *unwinder; /* NULL under --no-symbols, when chains stay as recorded */
	struct diags *diags;
	VEC(uint64_t) built;
	uint32_t lbr_depth; /* 0 until it is needed */
};

/*
 * Requests the sample's stack from chains->stacks, and says how it ends. Sets `*ip_location` only
 * if the stack's leaf is not the ip.
 */
enum stack_end chains_request(struct chains *chains, const struct stack_owner *owner,
			      const struct perf_attr *attr, const struct perf_sample *sample,
			      uint32_t *ip_location);
