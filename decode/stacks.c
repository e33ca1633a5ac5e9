#include "decode/stacks.h"

enum {
	/* It is only a cache, and each change of a process's maps strands its entries. */
	MOST_KNOWN_CALLERS = 600000,
};

enum cpu_mode mode_of_marker(uint64_t marker)
{
	switch (marker) {
	case CONTEXT_KERNEL:
		return MODE_KERNEL;
	case CONTEXT_USER:
		return MODE_USER;
	case CONTEXT_GUEST_KERNEL:
		return MODE_GUEST_KERNEL;
	case CONTEXT_GUEST:
	case CONTEXT_GUEST_USER:
		return MODE_GUEST_USER;
	default:
		return MODE_HYPERVISOR;
	}
}

static inline uint32_t intern_location(struct stacks *stacks, const struct stack_owner *owner,
				       struct stack_step step, bool *is_timeless)
{
	struct dsos *dsos = stacks->maps->dsos;
	const bool is_return = !step.is_exact && !stacks->has_call_sites && step.address;
	/* A call can be the last instruction of its map. */
	const struct range *range =
		maps_find(stacks->maps, owner->process, step.mode, step.address - is_return);
	struct location location = { .offset = step.address, .is_return_address = is_return };

	if (LIKELY(range)) {
		location.dso = range->dso;
		location.offset += range->offset - range->start;
	} else {
		location.dso = dsos_named(dsos, "[unknown]", NAMING_NONE);
	}
	const struct dso *dso = dso_at(dsos, location.dso);

	if (UNLIKELY(!dso->is_used))
		dsos_use(dsos, location.dso);
	if (UNLIKELY(dso->changes_over_time)) {
		location.code_version =
			object_code_version(dso->object, location.offset - is_return, owner->time);
		*is_timeless = false;
	}
	const struct key key = KEY(location.offset, (uint64_t)location.code_version << 32 |
							    location.dso << 1 | is_return);
	uint32_t id = table_get(&stacks->location_index, key);

	if (UNLIKELY(!id)) {
		vec_push(&stacks->locations, location);
		id = (uint32_t)stacks->locations.count;
		table_put(&stacks->location_index, key, id);
	}
	return id;
}

static inline uint32_t intern_node(struct stacks *stacks, uint32_t parent, uint32_t location)
{
	uint32_t id = table_get(&stacks->node_index, KEY(parent, location));

	if (!id) {
		vec_push(&stacks->nodes, { parent, location });
		id = (uint32_t)stacks->nodes.count;
		table_put(&stacks->node_index, KEY(parent, location), id);
	}
	return id;
}

uint32_t stacks_location(struct stacks *stacks, const struct stack_owner *owner, uint64_t address)
{
	bool is_timeless;

	return intern_location(stacks, owner, (struct stack_step){ address, owner->mode, true },
			       &is_timeless);
}

uint32_t stacks_leaf(struct stacks *stacks, const struct stack_owner *owner, uint64_t address)
{
	return intern_node(stacks, 0, stacks_location(stacks, owner, address));
}

static uint32_t walk_callers(struct stacks *stacks, const struct stack_owner *owner,
			     const struct perf_words *callers, bool *is_timeless)
{
	struct stack_step step = { .mode = owner->mode };
	uint32_t node = 0;

	stacks->steps.count = 0;
	for (uint32_t i = 0; i < callers->count; i++) {
		step.address = perf_word(callers, i);
		if (step.address >= CONTEXT_LOWEST) {
			step.mode = mode_of_marker(step.address);
			step.is_exact = true;
		} else {
			vec_push(&stacks->steps, step);
			step.is_exact = false;
		}
	}
	for (size_t i = stacks->steps.count; i--;)
		node = intern_node(
			stacks, node,
			intern_location(stacks, owner, stacks->steps.items[i], is_timeless));
	return node;
}

/* Samples differ in their leaf far more often than in their callers, which are found whole. */
static uint32_t intern_callers(struct stacks *stacks, const struct stack_owner *owner,
			       const struct perf_words *callers)
{
	struct key key = key_of_bytes(callers->bytes, callers->count * sizeof(uint64_t),
				      maps_version(stacks->maps, owner->process));
	bool is_timeless = true;

	key.b ^= owner->mode << 1 | callers->swap;
	const uint32_t known = table_get(&stacks->known_callers, key);

	if (known)
		return known - 1;
	const uint32_t node = walk_callers(stacks, owner, callers, &is_timeless);

	if (stacks->known_callers.count >= MOST_KNOWN_CALLERS)
		table_free(&stacks->known_callers);
	if (is_timeless)
		table_put(&stacks->known_callers, key, node + 1);
	return node;
}

uint32_t stacks_intern(struct stacks *stacks, const struct stack_owner *owner,
		       const struct perf_words *chain)
{
	struct stack_owner leaf_owner = *owner;
	uint32_t at = 0;

	for (; at < chain->count && perf_word(chain, at) >= CONTEXT_LOWEST; at++)
		leaf_owner.mode = mode_of_marker(perf_word(chain, at));
	if (at == chain->count)
		return 0;
	const struct perf_words callers = { chain->bytes + (at + 1) * sizeof(uint64_t),
					    chain->count - at - 1, chain->swap };
	const uint32_t parent = callers.count ? intern_callers(stacks, &leaf_owner, &callers) : 0;

	return intern_node(stacks, parent,
			   stacks_location(stacks, &leaf_owner, perf_word(chain, at)));
}

void stacks_free_indexes(struct stacks *stacks)
{
	table_free(&stacks->location_index);
	table_free(&stacks->node_index);
	table_free(&stacks->known_callers);
	vec_free(&stacks->steps);
}

void stacks_free(struct stacks *stacks)
{
	stacks_free_indexes(stacks);
	vec_free(&stacks->locations);
	vec_free(&stacks->nodes);
}
