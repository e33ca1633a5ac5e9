#include "decode/model/code/profile.h"

#include "decode/model/rows.h"

enum {
	WORD_BITS = 64,
};

/* Sums that remember which were touched, so that an event costs only what it sampled. */
struct tally {
	struct weight *sums; /* by id */
	VEC(uint32_t) touched;
};

enum tally_kind {
	TASKS,
	LOCATIONS,
	FUNCTION_SELF,
	FUNCTION_TOTAL,
	BINARY_SELF,
	BINARY_TOTAL,
	CALLS,
	TALLY_COUNT,
};

struct rollup {
	const struct call_tree *tree;
	struct weight *node_sums;
	uint64_t *weighted; /* a bit for each node that has a sum */
	struct tally tallies[TALLY_COUNT];
};

static uint32_t add_entry(struct profile *profile, const struct profile_share *share)
{
	uint32_t *newest = vec_slot(&profile->newest_of_event, share->event);

	vec_push(&profile->entries,
		 { share->event, share->mode, share->task, share->stack, .older = *newest });
	*newest = (uint32_t)profile->entries.count;
	return *newest;
}

static struct key share_key(const struct profile_share *share)
{
	return KEY((uint64_t)share->mode << 32 | share->stack,
		   (uint64_t)share->event << 32 | share->task);
}

/* Most stacks have one task and one event. Gives 0 if the stack's first entry is another's. */
static uint32_t intern_first_entry(struct profile *profile, const struct profile_share *share)
{
	uint32_t *first = &profile->first_of_stack.items[share->stack];

	if (!*first)
		*first = add_entry(profile, share);
	const struct profile_entry *entry = &profile->entries.items[*first - 1];

	return entry->event == share->event && entry->mode == share->mode &&
			       entry->task == share->task
		       ? *first
		       : 0;
}

static uint32_t intern_other_entry(struct profile *profile, const struct profile_share *share)
{
	uint32_t id = table_get(&profile->others, share_key(share));

	if (!id) {
		id = add_entry(profile, share);
		table_put(&profile->others, share_key(share), id);
	}
	return id;
}

/* Each loop starts to load what the next one needs. */
void profile_add(struct profile *profile, struct profile_share *shares, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const uint32_t first = *vec_slot(&profile->first_of_stack, shares[i].stack);

		if (first)
			__builtin_prefetch(&profile->entries.items[first - 1]);
	}
	for (size_t i = 0; i < count; i++) {
		shares[i].entry = intern_first_entry(profile, &shares[i]);
		if (!shares[i].entry)
			table_prefetch(&profile->others, share_key(&shares[i]));
	}
	for (size_t i = 0; i < count; i++) {
		shares[i].entry = shares[i].entry ?: intern_other_entry(profile, &shares[i]);
		__builtin_prefetch(&profile->entries.items[shares[i].entry - 1].weight);
	}
	for (size_t i = 0; i < count; i++) {
		struct weight *weight = &profile->entries.items[shares[i].entry - 1].weight;

		weight->samples++;
		weight->period += shares[i].period;
	}
}

static void add_weight(struct weight *sum, struct weight more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

static void tally_add(struct tally *tally, uint32_t id, struct weight weight)
{
	if (!tally->sums[id].samples)
		vec_push(&tally->touched, id);
	add_weight(&tally->sums[id], weight);
}

static void tally_clear(struct tally *tally)
{
	vec_each(id, &tally->touched)
		tally->sums[*id] = (struct weight){ 0 };
	tally->touched.count = 0;
}

static void add_to_node(struct rollup *rollup, uint32_t id, struct weight weight)
{
	add_weight(&rollup->node_sums[id], weight);
	rollup->weighted[id / WORD_BITS] |= BIT(id % WORD_BITS);
}

PREFETCHES static inline void prefetch_node(const struct rollup *rollup, uint32_t id)
{
	__builtin_prefetch(&rollup->node_sums[id]);
	__builtin_prefetch(&rollup->tree->nodes[id]);
}

static void sum_levels(struct rollup *rollup, const struct call_node *node, struct weight weight)
{
	const struct call_tree *tree = rollup->tree;
	const struct site *site = &tree->sites[node->location];

	if (!(tree->repeats[node->first_repeat] & REPEATS_BINARY))
		tally_add(&rollup->tallies[BINARY_TOTAL], site->binary, weight);
	for (uint32_t i = 0; i < site->level_count; i++) {
		const struct level *level = &tree->levels.items[site->first_level + i];
		const uint8_t repeats = tree->repeats[node->first_repeat + i];
		const uint32_t call = i ? level->call : node->call;

		if (!(repeats & REPEATS_FUNCTION))
			tally_add(&rollup->tallies[FUNCTION_TOTAL], level->function, weight);
		if (call && !(repeats & REPEATS_CALL))
			tally_add(&rollup->tallies[CALLS], call, weight);
	}
}

static void sum_event(struct rollup *rollup, const struct profile *profile, uint32_t newest)
{
	const struct call_tree *tree = rollup->tree;

	for (uint32_t id = newest; id; id = profile->entries.items[id - 1].older) {
		const struct profile_entry *entry = &profile->entries.items[id - 1];

		if (id > LOOKAHEAD)
			prefetch_node(rollup, entry[-LOOKAHEAD].stack);
		tally_add(&rollup->tallies[TASKS], entry->task << MODE_BITS | entry->mode,
			  entry->weight);
		if (!entry->stack)
			continue;
		add_to_node(rollup, entry->stack, entry->weight);
		tally_add(&rollup->tallies[LOCATIONS], tree->nodes[entry->stack].location,
			  entry->weight);
	}
	/* Downwards, since a child's id is above its parent's. Node 0 stands above the roots. */
	for (size_t word = tree->node_count / WORD_BITS + 1; word--;) {
		while (rollup->weighted[word] > (word ? 0U : 1U)) {
			const unsigned bit =
				WORD_BITS - 1 - __builtin_clzll(rollup->weighted[word]);
			const size_t id = word * WORD_BITS + bit;
			struct weight *weight = &rollup->node_sums[id];

			if (id > LOOKAHEAD)
				__builtin_prefetch(
					&rollup->node_sums[tree->nodes[id - LOOKAHEAD].parent]);
			add_to_node(rollup, tree->nodes[id].parent, *weight);
			sum_levels(rollup, &tree->nodes[id], *weight);
			*weight = (struct weight){ 0 };
			rollup->weighted[word] &= ~BIT(bit);
		}
	}
}

static void keep_totals(struct profile *profile, struct rollup *rollup, uint32_t event_id)
{
	const struct call_tree *tree = rollup->tree;
	struct tally *tallies = rollup->tallies;

	vec_each(id, &tallies[TASKS].touched)
		vec_push(&profile->tasks, { event_id, *id, tallies[TASKS].sums[*id] });
	/* A location's id is that of its innermost frame. */
	vec_each(id, &tallies[LOCATIONS].touched) {
		const struct weight weight = tallies[LOCATIONS].sums[*id];

		vec_push(&profile->frames, { event_id, *id, weight });
		tally_add(&tallies[FUNCTION_SELF], tree->sites[*id].function, weight);
		tally_add(&tallies[BINARY_SELF], tree->sites[*id].binary, weight);
	}
	vec_each(id, &tallies[FUNCTION_TOTAL].touched)
		vec_push(&profile->functions, { event_id, *id, tallies[FUNCTION_SELF].sums[*id],
						tallies[FUNCTION_TOTAL].sums[*id] });
	vec_each(id, &tallies[BINARY_TOTAL].touched)
		vec_push(&profile->binaries, { event_id, *id, tallies[BINARY_SELF].sums[*id],
					       tallies[BINARY_TOTAL].sums[*id] });
	vec_each(id, &tallies[CALLS].touched)
		vec_push(&profile->calls,
			 { event_id, tree->calls.items[*id - 1], tallies[CALLS].sums[*id] });
	for (size_t i = 0; i < TALLY_COUNT; i++)
		tally_clear(&tallies[i]);
}

void profile_append_totals(const struct profile *profile, struct db_loader *loader)
{
	vec_each(sum, &profile->tasks)
		db_append(loader, _task_profile, .id = DB_INT(ID_OF(sum, &profile->tasks)),
			  .event_id = DB_INT(sum->event_id),
			  .task_id = DB_ID(sum->key >> MODE_BITS),
			  .mode = DB_INT(sum->key % BIT(MODE_BITS)),
			  .samples = DB_INT(sum->weight.samples),
			  .period = DB_INT(sum->weight.period));
	vec_each(sum, &profile->frames)
		db_append(loader, _line_profile, .id = DB_INT(ID_OF(sum, &profile->frames)),
			  .event_id = DB_INT(sum->event_id), .frame_id = DB_INT(sum->key),
			  .samples = DB_INT(sum->weight.samples),
			  .period = DB_INT(sum->weight.period));
	vec_each(sum, &profile->functions)
		db_append(loader, _function_profile, .id = DB_INT(ID_OF(sum, &profile->functions)),
			  .event_id = DB_INT(sum->event_id), .function_id = DB_INT(sum->key),
			  .self_samples = DB_INT(sum->self.samples),
			  .total_samples = DB_INT(sum->total.samples),
			  .self = DB_INT(sum->self.period), .total = DB_INT(sum->total.period));
	vec_each(sum, &profile->binaries)
		db_append(loader, _dso_profile, .id = DB_INT(ID_OF(sum, &profile->binaries)),
			  .event_id = DB_INT(sum->event_id), .dso_id = DB_INT(sum->key),
			  .self_samples = DB_INT(sum->self.samples),
			  .total_samples = DB_INT(sum->total.samples),
			  .self = DB_INT(sum->self.period), .total = DB_INT(sum->total.period));
	vec_each(sum, &profile->calls)
		db_append(loader, _call_profile, .id = DB_INT(ID_OF(sum, &profile->calls)),
			  .event_id = DB_INT(sum->event_id), .caller_id = DB_INT(sum->call.caller),
			  .callee_id = DB_INT(sum->call.callee),
			  .samples = DB_INT(sum->total.samples),
			  .total = DB_INT(sum->total.period));
}

void profile_append_entries(const struct profile *profile, struct db_loader *loader)
{
	vec_each(entry, &profile->entries)
		db_append(loader, _profile, .id = DB_INT(ID_OF(entry, &profile->entries)),
			  .event_id = DB_INT(entry->event + 1), .task_id = DB_ID(entry->task),
			  .stack_id = DB_ID(entry->stack), .samples = DB_INT(entry->weight.samples),
			  .period = DB_INT(entry->weight.period));
}

void profile_sum(struct profile *profile, const struct call_tree *tree, size_t task_count)
{
	struct rollup rollup = {
		.tree = tree,
		.weighted = xcalloc(tree->node_count / WORD_BITS + 1, sizeof(uint64_t)),
		.node_sums = xcalloc(tree->node_count + 1, sizeof(struct weight)),
	};
	const size_t highest_ids[TALLY_COUNT] = {
		[TASKS] = (task_count + 1) << MODE_BITS,
		[LOCATIONS] = tree->location_count,
		[FUNCTION_SELF] = tree->function_count,
		[FUNCTION_TOTAL] = tree->function_count,
		[BINARY_SELF] = tree->dso_count,
		[BINARY_TOTAL] = tree->dso_count,
		[CALLS] = tree->calls.count,
	};

	for (size_t i = 0; i < TALLY_COUNT; i++)
		rollup.tallies[i].sums = xcalloc(highest_ids[i] + 1, sizeof(struct weight));
	vec_each(newest, &profile->newest_of_event) {
		sum_event(&rollup, profile, *newest);
		keep_totals(profile, &rollup, ID_OF(newest, &profile->newest_of_event));
	}
	free(rollup.node_sums);
	free(rollup.weighted);
	for (size_t i = 0; i < TALLY_COUNT; i++) {
		free(rollup.tallies[i].sums);
		vec_free(&rollup.tallies[i].touched);
	}
}

void profile_free_indexes(struct profile *profile)
{
	vec_free(&profile->first_of_stack);
	table_free(&profile->others);
}

void profile_free(struct profile *profile)
{
	profile_free_indexes(profile);
	vec_free(&profile->entries);
	vec_free(&profile->newest_of_event);
	vec_free(&profile->tasks);
	vec_free(&profile->frames);
	vec_free(&profile->functions);
	vec_free(&profile->binaries);
	vec_free(&profile->calls);
}
