#include "decode/model/code/stacks.h"

#include "base/cursor.h"
#include "decode/model/code/inherited_code.h"

enum {
	/* It is only a cache, and each change of a process's maps strands its entries. */
	MOST_KNOWN_CALLERS = 600000,
};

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
	return KEY(location->offset, (uint64_t)location->code_version << 32 | location->dso << 2 |
					     location->is_inferred << 1 |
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

static inline struct key node_key(struct stack_node node)
{
	return KEY(node.parent, node.location);
}

static inline uint32_t intern_node(struct stacks *stacks, struct stack_node node)
{
	uint32_t id = table_get(&stacks->node_index, node_key(node));

	if (!id) {
		vec_push(&stacks->nodes, node);
		id = (uint32_t)stacks->nodes.count;
		table_put(&stacks->node_index, node_key(node), id);
	}
	return id;
}

uint32_t stacks_add_location(struct stacks *stacks, const struct location *location)
{
	return intern_location(stacks, location);
}

uint32_t stacks_add_node(struct stacks *stacks, struct stack_node node)
{
	return intern_node(stacks, node);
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
static inline bool is_next_node(const struct stacks *stacks, struct stack_node node)
{
	return node.parent < stacks->nodes.count &&
	       stacks->nodes.items[node.parent].parent == node.parent &&
	       stacks->nodes.items[node.parent].location == node.location;
}

static inline uint32_t intern_calling_node(struct stacks *stacks, struct stack_node node)
{
	/* An exact address can be a leaf too, and leaves look in the index only. */
	if (node.parent == stacks->nodes.count &&
	    stacks->locations.items[node.location - 1].is_return_address)
		vec_push(&stacks->nodes, node);
	return is_next_node(stacks, node) ? node.parent + 1 : intern_node(stacks, node);
}

/* A program has few call sites, so most need neither a map nor the index. */
static inline uint32_t locate_caller(struct stacks *stacks, struct stack_request *request,
				     struct stack_step step)
{
	struct recent_caller *recent =
		&stacks->recent_callers[step.address * GOLDEN_RATIO >> (64 - RECENT_CALLER_BITS)];

	if (recent->address == step.address && recent->maps_version == request->maps_version &&
	    recent->mode == step.mode && !step.is_exact)
		return recent->location;

	const struct location location = locate(stacks, &request->owner, step);
	const uint32_t id = intern_location(stacks, &location);

	if (dso_at(stacks->maps->dsos, location.dso)->changes_over_time)
		request->changes_over_time = true;
	else if (location.is_return_address)
		*recent = (struct recent_caller){ step.address, request->maps_version, id,
						  step.mode };
	return id;
}

/* Replaces the request's callers with their locations, and drops the markers. */
static void locate_callers(struct stacks *stacks, struct stack_request *request)
{
	uint64_t *words = stacks->requested_words.items + request->callers_at;
	struct stack_step step = { .mode = request->owner.mode };
	uint32_t count = 0;

	for (uint32_t i = 0; i < request->caller_count; i++) {
		if (words[i] >= CONTEXT_LOWEST) {
			step.mode = mode_of_marker(words[i]);
			step.is_exact = true;
		} else {
			step.address = words[i];
			words[count++] = locate_caller(stacks, request, step);
			step.is_exact = false;
		}
	}
	request->caller_count = count;
}

/* Below the request's node, the outermost caller that is still to be placed. */
static inline struct stack_node next_caller(const struct stacks *stacks,
					    const struct stack_request *request)
{
	const uint64_t *locations = stacks->requested_words.items + request->callers_at;

	return (struct stack_node){ request->node.parent,
				    (uint32_t)locations[request->caller_count - 1] };
}

/* False if no caller is left to look up in the index. */
static inline bool follow_next_nodes(const struct stacks *stacks, struct stack_request *request)
{
	for (; request->caller_count; request->caller_count--, request->node.parent++) {
		const struct stack_node node = next_caller(stacks, request);

		if (!is_next_node(stacks, node)) {
			table_prefetch(&stacks->node_index, node_key(node));
			return true;
		}
	}
	return false;
}

static inline bool follow_index(const struct stacks *stacks, struct stack_request *request)
{
	const uint32_t id = table_get(&stacks->node_index, node_key(next_caller(stacks, request)));

	if (!id)
		return false;
	request->node.parent = id;
	request->caller_count--;
	__builtin_prefetch(&stacks->nodes.items[id]);
	return true;
}

/* Takes each as far down as the trie goes. They take turns, so as to wait for memory together. */
static void descend(const struct stacks *stacks, struct stack_request **requests, size_t count)
{
	while (count) {
		for (size_t i = count; i--;)
			if (!follow_next_nodes(stacks, requests[i]))
				requests[i] = requests[--count];
		for (size_t i = count; i--;)
			if (!follow_index(stacks, requests[i]))
				requests[i] = requests[--count];
	}
}

static void find_callers(struct stacks *stacks)
{
	struct stack_request *unknown[STACK_BATCH];
	size_t count = 0;

	for (size_t i = 0; i < stacks->request_count; i++) {
		struct stack_request *request = &stacks->requests[i];

		if (!request->caller_count)
			continue;
		const uint32_t known = table_get(&stacks->known_callers, request->callers_key);

		if (known) {
			request->node.parent = known - 1;
			request->caller_count = 0;
		} else {
			request->has_new_callers = true;
			locate_callers(stacks, request);
			unknown[count++] = request;
		}
	}
	descend(stacks, unknown, count);
}

static void intern_new_callers(struct stacks *stacks, struct stack_request *request)
{
	for (; request->caller_count; request->caller_count--)
		request->node.parent = intern_calling_node(stacks, next_caller(stacks, request));
	if (stacks->known_callers.count >= MOST_KNOWN_CALLERS)
		table_free(&stacks->known_callers);
	if (!request->changes_over_time)
		table_put(&stacks->known_callers, request->callers_key, request->node.parent + 1);
}

static inline uint64_t address_at(const struct sample_stack *stack, uint32_t index)
{
	return load_u64((const uint8_t *)stack->addresses + index * sizeof(uint64_t), false);
}

static void keep_callers(struct stacks *stacks, struct stack_request *request,
			 const struct sample_stack *stack, uint32_t first)
{
	request->callers_at = stacks->requested_words.count;
	request->caller_count = stack->address_count - first;
	stacks->requested_words.count += request->caller_count;
	vec_reserve(&stacks->requested_words, stacks->requested_words.count);

	uint64_t *words = stacks->requested_words.items + request->callers_at;

	memcpy(words, (const uint8_t *)stack->addresses + first * sizeof(*words),
	       request->caller_count * sizeof(*words));
	request->maps_version = maps_version(stacks->maps, request->owner.process);
	request->callers_key =
		key_of_bytes(words, request->caller_count * sizeof(*words), request->maps_version);
	request->callers_key.b ^= request->owner.mode;
	table_prefetch(&stacks->known_callers, request->callers_key);
}

void stacks_request(struct stacks *stacks, const struct stack_owner *owner,
		    const struct sample_stack *stack, const uint64_t *ip)
{
	struct stack_request *request = &stacks->requests[stacks->request_count++];
	struct stack_step leaf = { .mode = owner->mode, .is_exact = true };
	uint32_t at = 0;

	request->owner = *owner;
	request->caller_count = request->node.parent = 0;
	request->has_new_callers = request->changes_over_time = false;
	for (; at < stack->address_count && address_at(stack, at) >= CONTEXT_LOWEST; at++)
		leaf.mode = mode_of_marker(address_at(stack, at));
	if (at < stack->address_count) {
		leaf.address = address_at(stack, at);
		request->owner.mode = leaf.mode;
		/* Samples differ in their leaf far more often than in their callers. */
		if (at + 1 < stack->address_count)
			keep_callers(stacks, request, stack, at + 1);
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

/* Takes the outermost of `*count` frames, with those inlined into it, off their end. */
static struct location take_named(struct stacks *stacks, const struct named_frame *frames,
				  uint32_t *count)
{
	const uint32_t end = *count;
	const struct named_frame *outer = &frames[--*count];

	while (*count && frames[*count - 1].is_inlined)
		--*count;
	const uint32_t site = named_frames_intern(&stacks->named, stacks->maps->dsos,
						  frames + *count, end - *count);

	return (struct location){ .offset = outer->has_offset ? outer->offset : UINT64_MAX,
				  .dso = stacks->named.sites.items[site - 1].dso,
				  .code_version = site,
				  .lacks_offset = !outer->has_offset };
}

void stacks_request_named(struct stacks *stacks, const struct sample_stack *stack)
{
	struct stack_request *request = &stacks->requests[stacks->request_count++];
	uint32_t left = stack->frame_count;

	*request = (struct stack_request){ .leaf = take_named(stacks, stack->frames, &left) };
	while (left) {
		request->node.location = intern_location(stacks, &request->leaf);
		request->node.parent = intern_node(stacks, request->node);
		request->leaf = take_named(stacks, stack->frames, &left);
	}
}

void stacks_resolve(struct stacks *stacks, uint32_t ids[STACK_BATCH])
{
	find_callers(stacks);
	for (size_t i = 0; i < stacks->request_count; i++) {
		struct stack_request *request = &stacks->requests[i];

		if (UNLIKELY(!request->leaf.dso))
			continue;
		if (request->has_new_callers)
			intern_new_callers(stacks, request);
		request->node.location = intern_location(stacks, &request->leaf);
		table_prefetch(&stacks->node_index, node_key(request->node));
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
	vec_free(&stacks->requested_words);
}

void stacks_free(struct stacks *stacks)
{
	stacks_free_indexes(stacks);
	vec_free(&stacks->locations);
	vec_free(&stacks->nodes);
	named_frames_free(&stacks->named);
}
