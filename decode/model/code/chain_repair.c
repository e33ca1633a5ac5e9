#include "decode/model/code/chain_repair.h"

#define LOWEST_KERNEL_ADDRESS 0xff00000000000000ULL

/* After those of enum frame_use. */
enum {
	PLACE_NO_CODE = FRAME_FIBER_START + 1,
	PLACE_MAP_LOST, /* code ran there, so the callers may be as real */
	PLACE_KERNEL,
};

static struct code_place place_of(const struct chain_repair *repair, uint32_t id)
{
	const struct location *location = &repair->stacks->locations.items[id - 1];

	return (struct code_place){ dso_at(repair->stacks->maps->dsos, location->dso)->object,
				    location->offset, location->is_return_address };
}

static unsigned find_kind(struct chain_repair *repair, uint32_t id)
{
	const struct location *location = &repair->stacks->locations.items[id - 1];
	const struct dso *dso = dso_at(repair->stacks->maps->dsos, location->dso);

	if (dso->naming == NAMING_NONE) {
		if (location->offset >= LOWEST_KERNEL_ADDRESS)
			return PLACE_KERNEL;
		if (!location->is_return_address && location->offset)
			return PLACE_MAP_LOST;
		return strcmp(dso->spec.name, "[uprobes]") == 0 ? FRAME_UNKNOWN : PLACE_NO_CODE;
	}
	if (dso->naming != NAMING_OBJECT || dso->spec.kind == OBJECT_KERNEL ||
	    dso->spec.kind == OBJECT_MODULE)
		return PLACE_KERNEL;
	if (dso->spec.kind == OBJECT_ANONYMOUS)
		return FRAME_UNKNOWN;
	if (!repair->files)
		repair->files = frame_use_new();
	return frame_use_at(repair->files, place_of(repair, id));
}

static unsigned kind_of(struct chain_repair *repair, uint32_t location)
{
	uint8_t *known = vec_slot(&repair->kind_of_location, location);

	if (!*known)
		*known = (uint8_t)(find_kind(repair, location) + 1);
	return *known - 1U;
}

static uint32_t location_at(struct chain_repair *repair, struct code_place place, uint32_t callee,
			    uint32_t next)
{
	const struct location *locations = repair->stacks->locations.items;
	const uint32_t like = place_of(repair, callee).object == place.object ? callee : next;

	return stacks_add_location(
		repair->stacks,
		&(const struct location){ .offset = place.offset,
					  .dso = locations[like - 1].dso,
					  .is_return_address = place.is_return_address,
					  .is_inferred = true });
}

/* Gives its location or 0, and whether nothing else is missing. */
static uint32_t hidden_caller(struct chain_repair *repair, uint32_t callee, uint32_t next,
			      bool *is_whole)
{
	uint32_t known = table_get(&repair->caller_of_pair, KEY(callee, next));

	if (!known) {
		const struct hidden_caller caller = frame_use_hidden_caller(
			repair->files, place_of(repair, callee), place_of(repair, next));
		const uint32_t location =
			caller.place.object ? location_at(repair, caller.place, callee, next) : 0;

		known = (location << 1 | caller.is_chain_whole) + 1;
		table_put(&repair->caller_of_pair, KEY(callee, next), known);
	}
	*is_whole = (known - 1) & 1;
	return (known - 1) >> 1;
}

/* `state` comes in as the parent's, and `node` already has the repaired parent. */
static void pass_omitted_frame(struct chain_repair *repair, struct chain_state *state,
			       struct stack_node *node, uint32_t next)
{
	bool is_whole;

	if (!state->is_at_user_code || state->end == STACK_NO_FRAME_POINTER ||
	    state->end == STACK_UNMAPPED_ADDRESS) {
		state->is_garbage |= next != 0;
		state->end = STACK_NO_FRAME_POINTER;
		return;
	}
	const uint32_t caller = hidden_caller(repair, node->location, next, &is_whole);

	if (caller)
		node->parent = stacks_add_node(repair->stacks,
					       (struct stack_node){ node->parent, caller });
	if (!is_whole)
		state->end = STACK_CALLER_MISSING;
}

/* Frames past it are those of whoever made the fiber, left behind in the frame pointer. */
static struct stack_node fiber_root(struct chain_repair *repair, uint32_t id)
{
	struct location location = repair->stacks->locations.items[id - 1];

	location.is_return_address = false;
	return (struct stack_node){ .location = stacks_add_location(repair->stacks, &location) };
}

/* Whatever lies nearer to the leaf overrules what the chain says further out. */
static struct chain_state extend(struct chain_repair *repair, struct chain_state state, uint32_t id)
{
	const struct stack_node *nodes = repair->stacks->nodes.items, recorded = nodes[id - 1];
	const struct chain_state root = { .is_rooted = true };
	struct stack_node node = { state.node, recorded.location };
	const unsigned kind = kind_of(repair, node.location);

	if (kind == FRAME_FIBER_START) {
		node = fiber_root(repair, node.location);
		state = root;
	} else if (kind == FRAME_ROOT && !state.is_rooted) {
		/* The kernel followed whatever the root happened to have in the register. */
		if (state.is_garbage && !state.has_frame)
			node.parent = 0;
		state = root;
	} else if (kind == PLACE_MAP_LOST) {
		state = (struct chain_state){ 0 };
	} else if (kind == PLACE_NO_CODE) {
		state = (struct chain_state){ .is_garbage = true };
	} else if (kind == FRAME_KEPT && state.is_garbage && !state.is_at_user_code) {
		state.end = STACK_UNMAPPED_ADDRESS;
	} else if (kind == FRAME_OMITTED || kind == FRAME_ROOT) {
		if (!repair->has_link_register || place_of(repair, node.location).is_return_address)
			pass_omitted_frame(repair, &state, &node,
					   recorded.parent ? nodes[recorded.parent - 1].location
							   : 0);
	}
	state.has_frame |= kind == FRAME_KEPT;
	state.is_at_user_code = kind != PLACE_NO_CODE && kind != PLACE_KERNEL;
	state.node = node.parent == recorded.parent && node.location == recorded.location
			     ? id
			     : stacks_add_node(repair->stacks, node);
	return state;
}

/* It recurses no deeper than a chain is long, and a record holds 8,192 addresses at most. */
static struct chain_state state_of(struct chain_repair *repair, uint32_t id)
{
	if (!id)
		return (struct chain_state){ 0 };
	struct chain_state state = repair->of_node.items[id];

	if (UNLIKELY(!state.node)) {
		state = extend(repair, state_of(repair, repair->stacks->nodes.items[id - 1].parent),
			       id);
		repair->of_node.items[id] = state;
	}
	return state;
}

void chain_repair_expect(struct chain_repair *repair, const uint32_t *stacks, size_t count)
{
	const struct stack_node *nodes = repair->stacks->nodes.items;

	(void)vec_slot(&repair->of_node, repair->stacks->nodes.count);
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(&repair->of_node.items[stacks[i]]);
	for (size_t i = 0; i < count; i++) {
		if (!stacks[i] || repair->of_node.items[stacks[i]].node)
			continue;
		const uint32_t parent = nodes[stacks[i] - 1].parent;

		__builtin_prefetch(&repair->of_node.items[parent]);
	}
}

void chain_repair_apply(struct chain_repair *repair, uint32_t *stack, enum stack_end *end)
{
	const struct chain_state state = state_of(repair, *stack);

	*stack = state.node;
	if (*end != STACK_DEPTH_LIMIT || state.is_rooted)
		*end = state.end;
	else if (state.is_garbage)
		*end = state.end ?: STACK_UNMAPPED_ADDRESS;
}

void chain_repair_free(struct chain_repair *repair)
{
	frame_use_free(repair->files);
	vec_free(&repair->of_node);
	vec_free(&repair->kind_of_location);
	table_free(&repair->caller_of_pair);
	repair->files = NULL;
}
