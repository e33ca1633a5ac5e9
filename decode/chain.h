/* A sample's whole stack, from its ip, call chain, deferred part, stack copy or LBR. */
#pragma once

#include "decode/deferred.h"
#include "decode/stacks.h"
#include "decode/symbols/unwind.h"

struct chains {
	struct stacks *stacks;
	const struct deferred_queue *deferred;
	struct unwinder *unwinder; /* NULL under --no-symbols, when chains stay as recorded */
	struct diags *diags;
	VEC(uint64_t) built;
};

struct sample_stack {
	uint32_t id; /* 0 for a sample with no address at all */
	enum stack_end end;
};

struct sample_stack chains_stack(struct chains *chains, const struct stack_owner *owner,
				 const struct perf_attr *attr, const struct perf_sample *sample);
