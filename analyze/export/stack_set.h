/* The stacks of the selected recordings in memory, and the weight that an event puts on them. */
#pragma once

#include "analyze/export/export.h"
#include "base/arena.h"
#include "base/table.h"

/* Items refer to each other by position. Position 0 of each vector stands for "not recorded". */
struct set_binary {
	const char *name, *path, *build_id;
};

struct set_function {
	const char *name, *linkage_name;
	uint32_t binary;
};

struct set_frame {
	uint32_t function;
	bool is_inlined; /* into the frame above */
	uint64_t offset; /* in the binary */
	const char *file;
	int64_t line;
};

struct set_node {
	uint32_t parent; /* 0 for a root */
	uint32_t frame;
};

struct set_task {
	const char *comm; /* NULL without a name */
	bool has_ids;
	int64_t pid, tid;
};

struct stack_set {
	struct arena strings;
	VEC(struct set_binary) binaries;
	VEC(struct set_function) functions;
	VEC(struct set_frame) frames;
	VEC(struct set_node) nodes;
	VEC(struct set_task) tasks;
	struct table node_by_id, task_by_key;
};

enum frame_detail {
	FRAMES_BY_FUNCTION,
	FRAMES_BY_PLACE, /* with offset, file and line */
};

/* Free it even after a failure. No chain of parents is a cycle. */
bool stack_set_load(struct stack_set *set, const struct export_job *job, enum frame_detail detail,
		    struct error *err);
void stack_set_free(struct stack_set *set);

struct stack_weight {
	uint32_t task, node;
	uint64_t weight;
};

typedef VEC(struct stack_weight) stack_weights;

static inline void stack_weights_free(stack_weights *weights)
{
	vec_free(weights);
}

/* The chosen event's weight under the filters: one item for each task and stack that has any. */
bool stack_set_weigh(struct stack_set *set, struct export_job *job, stack_weights *weights,
		     struct error *err);
