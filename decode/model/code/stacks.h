/*
 * Interns call chains as a trie of locations, before anything has a name. Ids are 1-based, and
 * become those of each location's innermost frame and each node's innermost stack row.
 */
#pragma once

#include "decode/model/code/maps.h"
#include "decode/model/code/named_frames.h"

struct location {
	uint64_t offset; /* the address itself when nothing maps it */
	uint32_t dso;
	uint32_t code_version; /* or its site, if it came with its names */
	bool is_return_address, lacks_offset;
	bool is_inferred; /* a caller that was put back: at its call, or else at its start */
};

struct stack_node {
	uint32_t parent, location;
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

enum {
	STACK_BATCH = 64,
	RECENT_CALLER_BITS = 12,
};

struct stack_request {
	struct stack_owner owner; /* with the leaf's mode */
	struct location leaf;	  /* no dso for a request without any address */
	struct key callers_key;
	uint64_t maps_version;
	size_t callers_at;     /* in `requested_words` */
	uint32_t caller_count; /* of those that are not yet above `node` */
	bool has_new_callers, changes_over_time;
	struct stack_node node;
};

struct recent_caller {
	uint64_t address, maps_version;
	uint32_t location;
	enum cpu_mode mode;
};

struct stacks {
	struct maps *maps;
	bool has_call_sites; /* the recorder has moved return addresses back already */
	struct named_frames named;
	VEC(struct location) locations;
	VEC(struct stack_node) nodes;
	struct table location_index, node_index;
	struct table known_callers; /* a chain less its leaf, to 1 + its node */
	struct recent_caller recent_callers[1 << RECENT_CALLER_BITS];
	struct stack_request requests[STACK_BATCH];
	size_t request_count;
	VEC(uint64_t) requested_words;
};

uint32_t stacks_location(struct stacks *stacks, const struct stack_owner *owner, uint64_t address);

/* For stacks that are put together afterwards. Each gives the id. */
uint32_t stacks_add_location(struct stacks *stacks, const struct location *location);
uint32_t stacks_add_node(struct stacks *stacks, struct stack_node node);

/*
 * Interning waits on memory, so it is done in batches of up to STACK_BATCH, during which no map
 * may change. `ip`, which may be NULL, stands in for a stack without an address.
 */
void stacks_request(struct stacks *stacks, const struct stack_owner *owner,
		    const struct sample_stack *stack, const uint64_t *ip);
void stacks_request_named(struct stacks *stacks, const struct sample_stack *stack);
/* One stack for each request, in order; 0 for one without any address. */
void stacks_resolve(struct stacks *stacks, uint32_t ids[STACK_BATCH]);

/* Nothing can be interned afterwards. */
void stacks_free_indexes(struct stacks *stacks);
void stacks_free(struct stacks *stacks);
