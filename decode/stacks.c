#include "decode/stacks.h"

#include "decode/inherited_code.h"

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

static inline struct location locate(struct stacks *stacks, const struct stack_owner *owner,
				     struct stack_step step)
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
		location.dso = dsos_named(dsos, "[unknown]");
	}
	if (UNLIKELY(dso_at(dsos, location.dso)->spec.kind == OBJECT_ANONYMOUS))
		location.dso = inherited_code_dso(stacks->maps, owner->process, location.dso,
						  location.offset - is_return, owner->time);
	const struct dso *dso = dso_at(dsos, location.dso);

	if (UNLIKELY(!dso->is_used))
		dsos_use(dsos, location.dso);
	if (UNLIKELY(dso->changes_over_time))
		location.code_version =
			object_code_version(dso->object, location.offset - is_return, owner->time);
	return location;
}

static inline struct key location_key(const struct location *location)
{
	return KEY(location->offset, (uint64_t)location->code_version << 32 | location->dso << 1 |
					     location->is_return_address);
}

static inline uint32_t intern_location(struct stacks *stacks, const struct location *location)
{
	uint32_t id = table_get(&stacks->location_index, location_key(location));

	if (UNLIKELY(!id)) {
		vec_push(&stacks->locations, *location);
		id = (uint32_t)stacks->locations.count;
		table_put(&stacks->location_index, location_key(location), id);
	}
	return id;
}

static inline uint32_t intern_node(struct stacks *stacks, struct stack_node node)
{
	uint32_t id = table_get(&stacks->node_index, KEY(node.parent, node.location));

	if (!id) {
		vec_push(&stacks->nodes, node);
		id = (uint32_t)stacks->nodes.count;
		table_put(&stacks->node_index, KEY(node.parent, node.location), id);
	}
	return id;
}

uint32_t stacks_location(struct stacks *stacks, const struct stack_owner *owner, uint64_t address)
{
	const struct location location = locate(
		stacks, owner,
		(struct stack_step){ .address = address, .mode = owner->mode, .is_exact = true });

	return intern_location(stacks, &location);
}

/*
 * Most callers are an only child, made right after its parent. That one is found by position,
 * and costs the index nothing.
 */
static inline uint32_t intern_calling_node(struct stacks *stacks, struct stack_node node)
{
	if (node.parent == stacks->nodes.count) {
		vec_push(&stacks->nodes, node);
		return node.parent + 1;
	}
	const struct stack_node *next = &stacks->nodes.items[node.parent];

	return next->parent == node.parent && next->location == node.location
		       ? node.parent + 1
		       : intern_node(stacks, node);
}

static void list_steps(struct stacks *stacks, const struct stack_request *request)
{
	const uint64_t *words = stacks->requested_words.items + request->callers_at;
	struct stack_step step = { .mode = request->owner.mode };

	stacks->steps.count = 0;
	for (uint32_t i = 0; i < request->caller_count; i++) {
		if (words[i] >= CONTEXT_LOWEST) {
			step.mode = mode_of_marker(words[i]);
			step.is_exact = true;
		} else {
			step.address = words[i];
			vec_push(&stacks->steps, step);
			step.is_exact = false;
		}
	}
}

/* A program has few call sites, so most need neither a map nor the index. */
static inline uint32_t intern_caller(struct stacks *stacks, const struct stack_owner *owner,
				     uint32_t parent, struct stack_step step, bool *is_timeless)
{
	const uint64_t version = maps_version(stacks->maps, owner->process);
	struct recent_caller *recent =
		&stacks->recent_callers[step.address * GOLDEN_RATIO >> (64 - RECENT_CALLER_BITS)];

	if (recent->address == step.address && recent->maps_version == version &&
	    recent->mode == step.mode && !step.is_exact)
		return intern_calling_node(stacks, (struct stack_node){ parent, recent->location });

	const struct location location = locate(stacks, owner, step);
	const struct stack_node node = { parent, intern_location(stacks, &location) };

	if (dso_at(stacks->maps->dsos, location.dso)->changes_over_time)
		*is_timeless = false;
	else if (location.is_return_address)
		*recent = (struct recent_caller){ step.address, version, node.location, step.mode };
	/* An exact address can be a leaf too, and leaves look in the index only. */
	return location.is_return_address ? intern_calling_node(stacks, node)
					  : intern_node(stacks, node);
}

static uint32_t intern_new_callers(struct stacks *stacks, const struct stack_request *request)
{
	uint32_t node = 0;
	bool is_timeless = true;

	list_steps(stacks, request);
	for (size_t i = stacks->steps.count; i--;)
		node = intern_caller(stacks, &request->owner, node, stacks->steps.items[i],
				     &is_timeless);
	if (stacks->known_callers.count >= MOST_KNOWN_CALLERS)
		table_free(&stacks->known_callers);
	if (is_timeless)
		table_put(&stacks->known_callers, request->callers_key, node + 1);
	return node;
}

static void keep_callers(struct stacks *stacks, struct stack_request *request,
			 const struct perf_words *chain, uint32_t first)
{
	request->callers_at = stacks->requested_words.count;
	request->caller_count = chain->count - first;
	stacks->requested_words.count += request->caller_count;
	vec_reserve(&stacks->requested_words, stacks->requested_words.count);

	uint64_t *words = stacks->requested_words.items + request->callers_at;

	memcpy(words, chain->bytes + first * sizeof(*words),
	       request->caller_count * sizeof(*words));
	for (uint32_t i = 0; UNLIKELY(chain->swap) && i < request->caller_count; i++)
		words[i] = __builtin_bswap64(words[i]);
	request->callers_key = key_of_bytes(words, request->caller_count * sizeof(*words),
					    maps_version(stacks->maps, request->owner.process));
	request->callers_key.b ^= request->owner.mode;
	table_prefetch(&stacks->known_callers, request->callers_key);
}

void stacks_request(struct stacks *stacks, const struct stack_owner *owner,
		    const struct perf_words *chain, const uint64_t *ip)
{
	struct stack_request *request = &stacks->requests[stacks->request_count++];
	struct stack_step leaf = { .mode = owner->mode, .is_exact = true };
	uint32_t at = 0;

	request->owner = *owner;
	request->caller_count = 0;
	for (; at < chain->count && perf_word(chain, at) >= CONTEXT_LOWEST; at++)
		leaf.mode = mode_of_marker(perf_word(chain, at));
	if (at < chain->count) {
		leaf.address = perf_word(chain, at);
		request->owner.mode = leaf.mode;
		/* Samples differ in their leaf far more often than in their callers. */
		if (at + 1 < chain->count)
			keep_callers(stacks, request, chain, at + 1);
	} else if (ip) {
		leaf.address = *ip;
		leaf.mode = owner->mode;
	} else {
		request->leaf.dso = 0;
		return;
	}
	request->leaf = locate(stacks, owner, leaf);
	table_prefetch(&stacks->location_index, location_key(&request->leaf));
}

static uint32_t intern_callers(struct stacks *stacks, const struct stack_request *request)
{
	if (!request->caller_count)
		return 0;
	const uint32_t known = table_get(&stacks->known_callers, request->callers_key);

	return known ? known - 1 : intern_new_callers(stacks, request);
}

void stacks_resolve(struct stacks *stacks, uint32_t ids[STACK_BATCH])
{
	for (size_t i = 0; i < stacks->request_count; i++) {
		struct stack_request *request = &stacks->requests[i];

		if (UNLIKELY(!request->leaf.dso))
			continue;
		request->node.parent = intern_callers(stacks, request);
		request->node.location = intern_location(stacks, &request->leaf);
		table_prefetch(&stacks->node_index,
			       KEY(request->node.parent, request->node.location));
	}
	for (size_t i = 0; i < stacks->request_count; i++)
		ids[i] = stacks->requests[i].leaf.dso
				 ? intern_node(stacks, stacks->requests[i].node)
				 : 0;
	stacks->request_count = 0;
	stacks->requested_words.count = 0;
}

void stacks_free_indexes(struct stacks *stacks)
{
	table_free(&stacks->location_index);
	table_free(&stacks->node_index);
	table_free(&stacks->known_callers);
	vec_free(&stacks->steps);
	vec_free(&stacks->requested_words);
}

void stacks_free(struct stacks *stacks)
{
	stacks_free_indexes(stacks);
	vec_free(&stacks->locations);
	vec_free(&stacks->nodes);
}
