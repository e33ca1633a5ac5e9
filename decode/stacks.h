/*
 * Interns call chains as a trie of locations, before anything has a name. Ids are 1-based, and
 * become those of each location's innermost frame and each node's innermost stack row.
 */
#pragma once

#include "decode/maps.h"

struct location {
	uint64_t offset; /* the address itself when nothing maps it */
	uint32_t dso;
	uint32_t code_version;
	bool is_return_address;
};

struct stack_node {
	uint32_t parent, location;
};

struct stacks {
	struct maps *maps;
	bool has_call_sites; /* the recorder has moved return addresses back already */
	VEC(struct location) locations;
	VEC(struct stack_node) nodes;
	struct table location_index, node_index;
	struct table known_callers; /* a chain less its leaf, to 1 + its node */
	VEC(struct stack_step) steps;
};

/* Whose addresses they are, and when. */
struct stack_owner {
	struct process *process; /* or NULL */
	enum cpu_mode mode;	 /* until a marker says otherwise */
	uint64_t time;
};

struct stack_step {
	uint64_t address;
	enum cpu_mode mode;
	bool is_exact;
};

uint32_t stacks_location(struct stacks *stacks, const struct stack_owner *owner, uint64_t address);
/* The stack of one frame. */
uint32_t stacks_leaf(struct stacks *stacks, const struct stack_owner *owner, uint64_t address);
/* `chain` is leaf first; an address is exact if it is first or follows a marker. 0 if empty. */
uint32_t stacks_intern(struct stacks *stacks, const struct stack_owner *owner,
		       const struct perf_words *chain);

/* The mode of the addresses after a marker. */
enum cpu_mode mode_of_marker(uint64_t marker);

/* Nothing can be interned afterwards. */
void stacks_free_indexes(struct stacks *stacks);
void stacks_free(struct stacks *stacks);
