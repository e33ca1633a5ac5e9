/*
 * The stack trie once its locations have names. A node stands for one stack row for each inline
 * level of its location: the innermost has the node's own id, and the others come after all those.
 */
#pragma once

#include "decode/model/code/frames.h"

enum {
	LOOKAHEAD = 16, /* how many nodes early a sweep starts to load one */
};

/* One frame of a location. */
struct level {
	uint32_t frame, function;
	uint32_t call; /* from the level before it; 0 for the first */
};

/* A location's levels, outermost first. */
struct site {
	uint32_t first_level, level_count;
	uint32_t function; /* the innermost */
	uint32_t binary;   /* the first dso with the name that its own has */
};

enum repeat {
	REPEATS_FUNCTION = 1, /* a row further out has the same function */
	REPEATS_CALL = 2,     /* or the same caller and callee */
	REPEATS_BINARY = 4,   /* or the same binary */
};

struct call_node {
	uint32_t parent, location;
	uint32_t depth, call;  /* of its outermost row; a root has no call */
	uint32_t first_repeat; /* in `repeats`, which holds one for each level */
};

struct call {
	uint32_t caller, callee;
};

struct call_tree {
	struct call_node *nodes; /* by id */
	struct site *sites;	 /* by location id */
	uint8_t *repeats;
	VEC(struct level) levels;
	VEC(struct call) calls;
	size_t node_count, location_count, function_count, dso_count;
};

void call_tree_build(struct call_tree *tree, const struct stacks *stacks,
		     const struct frames *frames, const struct dsos *dsos);
void call_tree_append(const struct call_tree *tree, struct db_loader *loader);
void call_tree_free(struct call_tree *tree);
