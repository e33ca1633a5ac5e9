#include "decode/perf/call_chain.h"

#include <inttypes.h>

enum {
	DEFAULT_KERNEL_DEPTH = 127, /* kernel.perf_event_max_stack, for attrs too old to say */
	DEEPEST_DEFERRED = 510,	    /* what fits in the page that the kernel unwinds into */
	DEEPEST_LBR = 32,	    /* for recordings too old to say */
	MOST_UNWOUND_ENTRIES = 8192,
};

static const struct diag_kind leaf_differs = { "callchain_leaf_differs", SEVERITY_INFO };
static const struct diag_kind leaf_repaired = { "callchain_leaf_repaired", SEVERITY_INFO };
static const struct diag_kind deferred_missing = { "deferred_callchain_missing", SEVERITY_WARNING };

/* Whose stack it is. */
struct chain_owner {
	struct model *model;
	uint32_t thread;
	enum cpu_mode mode;
};

static bool find_unwind_map(void *context, uint64_t address, struct unwind_map *map)
{
	const struct chain_owner *owner = context;
	struct code_range range;

	if (!model_find_code(owner->model, owner->thread, address, &range))
		return false;
	*map = (struct unwind_map){ range.start, range.last, range.offset, range.object };
	return true;
}

static struct unwind_process process_to_unwind(struct chain_owner *owner)
{
	return (struct unwind_process){ owner, find_unwind_map,
					model_code_version(owner->model, owner->thread) };
}

static uint64_t marker_of_mode(enum cpu_mode mode)
{
	switch (mode) {
	case MODE_KERNEL:
		return CONTEXT_KERNEL;
	case MODE_HYPERVISOR:
		return CONTEXT_HYPERVISOR;
	case MODE_GUEST_KERNEL:
		return CONTEXT_GUEST_KERNEL;
	case MODE_GUEST_USER:
		return CONTEXT_GUEST_USER;
	default:
		return CONTEXT_USER;
	}
}

static uint32_t count_addresses(const struct perf_words *chain)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < chain->count; i++)
		count += perf_word(chain, i) < CONTEXT_LOWEST;
	return count;
}

static enum stack_end end_of_recorded(const struct perf_attr *attr, const struct perf_words *chain)
{
	const uint32_t limit = attr->sample_max_stack ?: DEFAULT_KERNEL_DEPTH;

	return chain->count >= limit && count_addresses(chain) == limit ? STACK_DEPTH_LIMIT
									: STACK_WHOLE;
}

/* Where the user part's marker is, or the chain's length. */
static uint32_t user_part_start(const struct perf_words *chain)
{
	uint32_t at = 0;

	while (at < chain->count && perf_word(chain, at) != CONTEXT_USER)
		at++;
	return at;
}

static void add_words(struct chains *chains, const struct perf_words *words, uint32_t from,
		      uint32_t to)
{
	for (uint32_t i = from; i < to; i++)
		vec_push(&chains->built, perf_word(words, i));
}

static void add_exact(struct chains *chains, enum cpu_mode mode, uint64_t address)
{
	vec_push(&chains->built, marker_of_mode(mode));
	vec_push(&chains->built, address);
}

static struct perf_words built_chain(const struct chains *chains)
{
	return (struct perf_words){ (const uint8_t *)chains->built.items,
				    (uint32_t)chains->built.count, false };
}

static enum stack_end build_deferred(struct chains *chains, const struct perf_sample *sample)
{
	const struct perf_words *user = deferred_user_part(chains->deferred, sample);

	add_words(chains, &sample->callchain, 0, sample->callchain.count - 2);
	if (!user) {
		diag_note(chains->diags, &deferred_missing, DIAG_NO_OFFSET,
			  "the user part of a deferred call chain never arrived");
		return STACK_DEFERRED_NOT_FOUND;
	}
	vec_push(&chains->built, CONTEXT_USER);
	add_words(chains, user, 0, user->count);
	return user->count >= DEEPEST_DEFERRED ? STACK_DEPTH_LIMIT : STACK_WHOLE;
}

static enum stack_end build_unwound(struct chains *chains, struct chain_owner *owner,
				    const struct perf_attr *attr, const struct perf_sample *sample)
{
	const struct unwind_process process = process_to_unwind(owner);
	const uint32_t user_start = user_part_start(&sample->callchain);
	enum stack_end end = STACK_WHOLE;

	add_words(chains, &sample->callchain, 0, user_start);
	vec_reserve(&chains->built, user_start + MOST_UNWOUND_ENTRIES);
	const size_t count =
		unwind_sample(chains->unwinder, &process, sample, chains->built.items + user_start,
			      MOST_UNWOUND_ENTRIES, &end);

	chains->built.count += count;
	if (count || user_start == sample->callchain.count)
		return end;
	add_words(chains, &sample->callchain, user_start, sample->callchain.count);
	return end_of_recorded(attr, &sample->callchain);
}

/* A function that has not saved its link register is missing its caller from a recorded chain. */
static bool build_with_leaf_caller(struct chains *chains, struct chain_owner *owner,
				   const struct perf_sample *sample)
{
	const struct unwind_process process = process_to_unwind(owner);
	const struct perf_words *chain = &sample->callchain;
	const uint32_t leaf = user_part_start(chain) + 1, callers = leaf + 1;
	uint64_t caller;

	if (leaf >= chain->count || !unwind_leaf_caller(chains->unwinder, &process, sample,
							perf_word(chain, leaf), &caller))
		return false;
	/* Rules can lag a few instructions behind a prologue. */
	if (callers < chain->count && perf_word(chain, callers) == caller)
		return false;
	add_words(chains, chain, 0, callers);
	vec_push(&chains->built, caller);
	add_words(chains, chain, callers, chain->count);
	return true;
}

/* Each entry is a call that has not returned: from a call site, to the callee's start. */
static enum stack_end build_from_lbr(struct chains *chains, const struct chain_owner *owner,
				     const struct perf_sample *sample)
{
	const uint32_t user_start = user_part_start(&sample->callchain);

	add_words(chains, &sample->callchain, 0, user_start);
	if (owner->mode == MODE_USER && sample->fields & SAMPLE_IP)
		add_exact(chains, MODE_USER, sample->ip);
	else if (user_start + 1 < sample->callchain.count)
		add_exact(chains, MODE_USER, perf_word(&sample->callchain, user_start + 1));
	else
		add_exact(chains, MODE_USER, perf_branch(&sample->branches, 0).to);
	for (uint32_t i = 0; i < sample->branches.count; i++)
		add_exact(chains, MODE_USER, perf_branch(&sample->branches, i).from);
	return sample->branches.count >= (chains->info->lbr_depth ?: DEEPEST_LBR)
		       ? STACK_DEPTH_LIMIT
		       : STACK_WHOLE;
}

/*
 * A precise event's chain starts where the interrupt landed, a little after the ip, and a chain
 * can leave out the ip's whole context. The sample's weight belongs to its ip either way.
 */
static struct perf_words with_ip_as_leaf(struct chains *chains, const struct chain_owner *owner,
					 struct perf_words chain, uint64_t ip, bool *lacks_ip)
{
	enum cpu_mode mode = owner->mode;
	uint32_t at = 0;

	for (; at < chain.count && perf_word(&chain, at) >= CONTEXT_LOWEST; at++)
		mode = mode_of_marker(perf_word(&chain, at));
	if (LIKELY(at == chain.count || perf_word(&chain, at) == ip) || ip >= CONTEXT_LOWEST)
		return chain;
	diag_note(chains->diags, chains->unwinder ? &leaf_repaired : &leaf_differs, DIAG_NO_OFFSET,
		  "a call chain starts at %#" PRIx64 ", not at its sample's ip %#" PRIx64 "; %s",
		  perf_word(&chain, at), ip,
		  chains->unwinder ? "the stack ends at the ip"
				   : "--no-symbols keeps it so, and reports go by the chain");
	if (!chains->unwinder) {
		*lacks_ip = true;
		return chain;
	}
	AUTO_FREE uint8_t *copy = xmemdup(chain.bytes, chain.count * sizeof(uint64_t));
	uint32_t callers = at + 1;

	chain.bytes = copy;
	chains->built.count = 0;
	add_exact(chains, owner->mode, ip);
	/* With a user ip, the kernel was entered after the event. */
	if (mode != owner->mode)
		callers = owner->mode == MODE_USER ? user_part_start(&chain) + 2 : 0;
	add_words(chains, &chain, callers, chain.count);
	return built_chain(chains);
}

static bool can_unwind(const struct chains *chains, const struct chain_owner *owner)
{
	return chains->unwinder && owner->thread && owner->mode <= MODE_USER;
}

void chains_build(struct chains *chains, uint32_t thread, const struct perf_attr *attr,
		  const struct perf_sample *sample, struct sample_stack *stack)
{
	struct chain_owner owner = { chains->model, thread, stack->mode };
	const bool has_ip = sample->fields & SAMPLE_IP;
	struct perf_words chain = sample->callchain;
	enum stack_end end;

	chains->built.count = 0;
	if (UNLIKELY(chain_is_deferred(&chain))) {
		end = build_deferred(chains, sample);
		stack->follows_frame_pointers = end != STACK_DEFERRED_NOT_FOUND;
		chain = built_chain(chains);
	} else if (sample->fields & SAMPLE_STACK_USER && can_unwind(chains, &owner)) {
		end = build_unwound(chains, &owner, attr, sample);
		chain = built_chain(chains);
	} else if (sample->branches.count && chains->unwinder &&
		   attr->branch_sample_type & BRANCH_CALL_STACK) {
		end = build_from_lbr(chains, &owner, sample);
		chain = built_chain(chains);
	} else {
		end = end_of_recorded(attr, &chain);
		/* simpleperf's chains may have been unwound, and do not hold return addresses. */
		stack->follows_frame_pointers = chain.count &&
						chains->info->dialect != DIALECT_SIMPLEPERF &&
						!(attr->flags & ATTR_EXCLUDE_CALLCHAIN_USER);
		stack->has_link_register = sample->user_registers.values.count &&
					   can_unwind(chains, &owner) &&
					   build_with_leaf_caller(chains, &owner, sample);
		if (stack->has_link_register)
			chain = built_chain(chains);
	}
	if (chain.count && has_ip)
		chain = with_ip_as_leaf(chains, &owner, chain, sample->ip, &stack->lacks_ip);
	if (UNLIKELY(chain.swap)) {
		chains->built.count = 0;
		add_words(chains, &chain, 0, chain.count);
		chain = built_chain(chains);
	}
	stack->addresses = chain.bytes;
	stack->address_count = chain.count;
	stack->end = end;
}
