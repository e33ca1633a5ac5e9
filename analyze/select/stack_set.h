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

/* What the database says of a node's parent, which may not have been read yet. */
struct set_link {
	int64_t parent_id;
	uint32_t depth;
	bool exists, is_followed;
};

struct stack_set {
	struct arena strings;
	VEC(struct set_binary) binaries;
	VEC(struct set_function) functions;
	VEC(struct set_frame) frames;
	VEC(struct set_node) nodes;

	enum frame_detail detail;
	sqlite3_stmt *block_rows;
	VEC(struct set_link) links; /* by node */
	struct table binary_by_key, function_by_id, frame_by_key, first_node_of_block;
};

/* Reads the functions of the selected recordings. Start with a zeroed one, and always free it. */
bool stack_set_open(struct stack_set *set, struct selection *selection, enum frame_detail detail,
		    struct error *err);
void stack_set_free(struct stack_set *set);

/*
 * The node of a stack_id. Its parents lead to a root, without a cycle. Adds to `nodes` and
 * `frames`, and only nodes that this has given, and their parents, mean anything.
 */
bool stack_set_find(struct stack_set *set, int64_t stack_id, uint32_t *node, struct error *err);

/* Equal for the functions that share a row in a report, across recordings too. */
struct key stack_set_identity(const struct stack_set *set, const struct set_function *function);

static inline const struct set_function *stack_set_function(const struct stack_set *set,
							    uint32_t node)
{
	return &set->functions.items[set->frames.items[set->nodes.items[node].frame].function];
}
