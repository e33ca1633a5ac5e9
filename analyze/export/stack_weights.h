/* The weight that the chosen event puts on each task and stack, under the filters. */
#pragma once

#include "analyze/export/export.h"
#include "analyze/select/stack_set.h"

struct stack_weight {
	const char *comm; /* NULL without a name; belongs to the stack set */
	bool has_ids;
	int64_t pid, tid;
	uint32_t node; /* 0 without a stack */
	uint64_t weight, samples;
};

typedef VEC(struct stack_weight) stack_weights;

static inline void stack_weights_free(stack_weights *weights)
{
	vec_free(weights);
}

/* One item for each task and stack that has any weight. */
bool stack_weights_read(stack_weights *weights, struct stack_set *set, struct export_job *job,
			struct error *err);
