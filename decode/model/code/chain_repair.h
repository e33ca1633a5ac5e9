/*
 * Holds frame-pointer chains against their binaries: puts back the callers that functions without a
 * frame hide, and says why a chain ends. It works once for each node of the trie, and asks the
 * binaries once for each distinct address or pair of addresses.
 */
#pragma once

#include "decode/model/code/stacks.h"
#include "decode/model/stack_end.h"
#include "decode/unwind/frame_use.h"

/* What is known of a chain from its root down to one node. */
struct chain_state {
	uint32_t node;	     /* the one that samples get instead; 0 until it is worked out */
	uint8_t end;	     /* enum stack_end */
	bool is_garbage : 1; /* the kernel went on where there was no frame to follow */
	bool is_rooted : 1;
	bool has_frame : 1; /* it has passed a function that is known to keep one */
	bool is_at_user_code : 1;
};

struct chain_repair {
	struct stacks *stacks;
	bool has_link_register; /* so the chains hold each leaf's caller already */
	struct code_files *files;
	VEC(struct chain_state) of_node;
	VEC(uint8_t) kind_of_location;
	struct table caller_of_pair;
};

/* Comes before chain_repair_apply() for these stacks, and starts to load what that needs. */
void chain_repair_expect(struct chain_repair *repair, const uint32_t *stacks, size_t count);
/* For a stack from a frame-pointer chain. `end` comes in as STACK_WHOLE or STACK_DEPTH_LIMIT. */
void chain_repair_apply(struct chain_repair *repair, uint32_t *stack, enum stack_end *end);
void chain_repair_free(struct chain_repair *repair);
