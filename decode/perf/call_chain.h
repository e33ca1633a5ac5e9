/* A sample's whole stack, from its ip, call chain, deferred part, stack copy or LBR. */
#pragma once

#include "decode/model/model.h"
#include "decode/perf/deferred_chains.h"
#include "decode/unwind/unwind.h"

/* A sample with none of these has only its ip. */
#define STACK_FIELDS (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER | SAMPLE_BRANCH_STACK)

struct chains {
	const struct perf_info *info;
	struct model *model;
	const struct deferred_queue *deferred;
	struct unwinder *unwinder; /* NULL under --no-symbols, when chains stay as recorded */
	struct diags *diags;
	VEC(uint64_t) built;
};

/* Fills in `stack`, whose mode is set already. Its addresses last until the next call. */
void chains_build(struct chains *chains, uint32_t thread, const struct perf_attr *attr,
		  const struct perf_sample *sample, struct sample_stack *stack);
