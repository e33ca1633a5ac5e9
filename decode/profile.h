/* Weight by event, task and stack, and the totals by function and by call that follow from it. */
#pragma once

#include "decode/call_tree.h"

struct weight {
	uint64_t samples, period;
};

struct profile_entry {
	uint32_t event, task, stack;
	uint32_t older; /* the event's previous entry, plus 1 */
	struct weight weight;
};

/* A zeroed one is empty. */
struct profile {
	VEC(struct profile_entry) entries;
	VEC(uint32_t) newest_of_event;
	struct table index;
};

/* `event` is an index, as in perf_info. */
void profile_add(struct profile *profile, uint32_t event, uint32_t task, uint32_t stack,
		 uint64_t period);
void profile_append(const struct profile *profile, const struct call_tree *tree,
		    size_t function_count, struct db_loader *loader);
void profile_free(struct profile *profile);
