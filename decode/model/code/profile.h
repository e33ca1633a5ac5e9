/* Weight by event, task, mode and stack, and the smaller rollups that follow from it. */
#pragma once

#include "base/cpu_mode.h"
#include "decode/model/code/call_tree.h"

struct weight {
	uint64_t samples, period;
};

struct profile_entry {
	uint32_t event : 32 - MODE_BITS, mode : MODE_BITS;
	uint32_t task, stack;
	uint32_t older; /* the event's previous entry, plus 1 */
	struct weight weight;
};

/* An event's weight in a frame, or in a task and mode. */
struct keyed_total {
	uint32_t event_id, key;
	struct weight weight;
};

/* And in a function or a binary, which may be anywhere on the stack. */
struct nested_total {
	uint32_t event_id, key;
	struct weight self, total;
};

struct call_total {
	uint32_t event_id;
	struct call call;
	struct weight total;
};

/* A zeroed one is empty. */
struct profile {
	VEC(struct profile_entry) entries;
	VEC(uint32_t) newest_of_event;
	VEC(uint32_t) first_of_stack;
	struct table others; /* each entry but its stack's first */
	VEC(struct keyed_total) tasks, frames;
	VEC(struct nested_total) functions, binaries;
	VEC(struct call_total) calls;
};

/* One sample's weight in one event. */
struct profile_share {
	uint32_t event : 32 - MODE_BITS; /* an index */
	uint32_t mode : MODE_BITS;
	uint32_t task, stack;
	uint32_t entry; /* for profile_add()'s own use */
	uint64_t period;
};

void profile_add(struct profile *profile, struct profile_share *shares, size_t count);
void profile_append_entries(const struct profile *profile, struct db_loader *loader);
/* Fills the totals, and changes nothing else. */
void profile_sum(struct profile *profile, const struct call_tree *tree, size_t task_count);
void profile_append_totals(const struct profile *profile, struct db_loader *loader);
/* Nothing can be added afterwards. */
void profile_free_indexes(struct profile *profile);
void profile_free(struct profile *profile);
