/* The stack trie with its names: a node for every frame, inlined ones too. Ids are 1-based. */
#pragma once

#include "decode/frames.h"

struct call_node {
	uint32_t parent, frame, function, depth;
	uint32_t call;	   /* the pair of its parent's function and its own; 0 at a root */
	bool is_recursive; /* an ancestor has the same function */
	bool repeats_call; /* an ancestor has the same call */
};

struct call {
	uint32_t caller, callee;
};

struct call_tree {
	VEC(struct call_node) nodes; /* starts with the innermost node of each stack_node */
	VEC(struct call) calls;
};

static inline struct call_node *call_node_at(const struct call_tree *tree, uint32_t id)
{
	return &tree->nodes.items[id - 1];
}

void call_tree_build(struct call_tree *tree, const struct stacks *stacks,
		     const struct frames *frames);
void call_tree_append(const struct call_tree *tree, struct db_loader *loader);
void call_tree_free(struct call_tree *tree);
