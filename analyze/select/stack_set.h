/* The one reader of stacks. It keeps those that were asked for in memory, as a tree. */
#pragma once

#include "analyze/select/selection.h"
#include "base/arena.h"
#include "base/table.h"

/* Items refer to each other by position. Position 0 of each vector stands for "not recorded". */
struct set_binary {
	const char *name, *path, *build_id;
	uint64_t link_bias; /* 0 if unknown */
	bool is_kernel;
};

struct set_function {
	const char *name, *linkage_name, *local_to;
	uint32_t binary;
	int64_t id;	  /* in the database */
	const char *file; /* where it is defined */
	int64_t line;
};

struct set_frame {
	uint32_t function;
	bool is_inlined; /* into the frame above */
	uint64_t offset; /* in the binary */
	bool has_symbol_offset;
	uint32_t symbol_offset;
	const char *file;
	int64_t line;
};

struct set_node {
	uint32_t parent; /* 0 for a root */
	uint32_t frame;
};

enum frame_detail {
	FRAMES_BY_FUNCTION,
	FRAMES_BY_PLACE, /* with offset, file and line */
};

/* A row of the view `stack`, whose parent may not have been read yet. */
struct set_row {
	int64_t parent_id;
	uint32_t frame; /* 0 if the selected recordings have no such row */
	uint32_t node;	/* 0 until it is needed */
};

struct stack_set {
	struct arena strings;
	VEC(struct set_binary) binaries;
	VEC(struct set_function) functions;
	VEC(struct set_frame) frames;
	VEC(struct set_node) nodes;

	enum frame_detail detail;
	sqlite3_stmt *block_rows, *frame_row;
	VEC(struct set_row) rows;
	VEC(uint32_t) climbed; /* rows */
	struct table binary_by_key, function_by_id, frame_by_key, frame_by_id;
	struct table first_row_of_block;
};

/* Reads the functions of the selected recordings. Start with a zeroed one, and always free it. */
bool stack_set_open(struct stack_set *set, struct selection *selection, enum frame_detail detail,
		    struct error *err);
void stack_set_free(struct stack_set *set);

/* The node of a stack_id. Adds to `frames` and `nodes`, where a node comes after its parent. */
bool stack_set_find(struct stack_set *set, int64_t stack_id, uint32_t *node, struct error *err);
/* The same, but a stack of another recording is no error, and has the node 0. */
bool stack_set_look_up(struct stack_set *set, int64_t stack_id, uint32_t *node, struct error *err);
/* The stack_id of the caller, for a stack that was found or is above one. */
int64_t stack_set_parent_id(const struct stack_set *set, int64_t stack_id);

struct node_weight {
	uint32_t node;
	uint64_t weight, samples;
};

typedef VEC(struct node_weight) node_weights;

static inline void node_weights_free(node_weights *weights)
{
	vec_free(weights);
}

/* The rows of selected_stack. All weights together fit in an int64_t. */
bool stack_set_weigh(struct stack_set *set, struct selection *selection, node_weights *weights,
		     struct error *err);

/* Equal for the functions that share a row in a report, across recordings too. */
struct key stack_set_identity(const struct stack_set *set, const struct set_function *function);

static inline const struct set_function *stack_set_function(const struct stack_set *set,
							    uint32_t node)
{
	return &set->functions.items[set->frames.items[set->nodes.items[node].frame].function];
}
