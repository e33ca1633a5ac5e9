#include "decode/symbols/cache/name_index.h"

#include "base/radix_sort.h"

/* An address is on `line` of its innermost call. */
struct indexed_place {
	uint64_t address;
	uint32_t call, line;
};

/* Code of `function` from one source file. Unless it is outermost, it was inlined into `caller`. */
struct indexed_call {
	uint32_t function, file;
	uint32_t caller, caller_line;
};

struct indexed_function {
	uint32_t name, linkage_name, symbol, local_to, defined_in;
	uint32_t defined_at;
};

enum {
	PART_SUMMARY,
	PART_PLACES,
	PART_CALLS,
	PART_FUNCTIONS,
	PART_TEXTS,
	PARTS,
};

/* For one batch of points, whose texts stay at their addresses. */
struct batch {
	struct name_index *index;
	struct table text_at, call_numbers;
	const struct symbol_query *previous;
	VEC(uint32_t) previous_calls; /* outermost first */
};

static uint32_t add_text(struct name_index *index, const char *text)
{
	const size_t size = strlen(text) + 1;
	const struct key key = key_of_bytes(text, size, 0);
	uint32_t number = table_get(&index->text_numbers, key);

	if (!number) {
		vec_reserve(&index->texts, index->texts.count + size);
		memcpy(index->texts.items + index->texts.count, text, size);
		number = (uint32_t)index->texts.count + 1;
		index->texts.count += size;
		table_put(&index->text_numbers, key, number);
	}
	return number;
}

static uint32_t number_text(struct batch *batch, const char *text)
{
	const struct key key = KEY((uintptr_t)text, 0);
	uint32_t number = text ? table_get(&batch->text_at, key) : 0;

	if (text && !number) {
		number = add_text(batch->index, text);
		table_put(&batch->text_at, key, number);
	}
	return number;
}

static uint32_t number_function(struct batch *batch, const struct symbol_frame *frame)
{
	struct name_index *index = batch->index;
	const struct indexed_function function = {
		.name = number_text(batch, frame->function),
		.linkage_name = number_text(batch, frame->linkage_name),
		.symbol = number_text(batch, frame->symbol),
		.local_to = number_text(batch, frame->local_to),
		.defined_in = number_text(batch, frame->defined_in),
		.defined_at = frame->defined_at,
	};
	const struct key key = key_of_bytes(&function, sizeof(function), 0);

	if (!table_get(&index->function_numbers, key)) {
		vec_push(&index->functions, function);
		table_put(&index->function_numbers, key, (uint32_t)index->functions.count);
	}
	return table_get(&index->function_numbers, key);
}

static uint32_t number_call(struct batch *batch, struct indexed_call call)
{
	const struct key key = KEY((uint64_t)call.function << 32 | call.file,
				   (uint64_t)call.caller << 32 | call.caller_line);

	if (!table_get(&batch->call_numbers, key)) {
		vec_push(&batch->index->calls, call);
		table_put(&batch->call_numbers, key, (uint32_t)batch->index->calls.count);
	}
	return table_get(&batch->call_numbers, key);
}

static const struct symbol_frame *from_outside(const struct symbol_query *query, uint32_t depth)
{
	return &query->frames[query->frame_count - 1 - depth];
}

/* Neighbours mostly differ only in their innermost line. */
static uint32_t count_shared_calls(const struct symbol_query *a, const struct symbol_query *b)
{
	uint32_t depth = 0;

	while (a && depth < MIN(a->frame_count, b->frame_count)) {
		const struct symbol_frame *ours = from_outside(a, depth);
		struct symbol_frame theirs = *from_outside(b, depth);
		const bool is_same_line = ours->line == theirs.line;

		theirs.line = ours->line;
		if (memcmp(ours, &theirs, sizeof(theirs)) != 0)
			break;
		depth++;
		if (!is_same_line)
			break;
	}
	return depth;
}

static uint32_t innermost_call(struct batch *batch, const struct symbol_query *query)
{
	uint32_t depth = count_shared_calls(batch->previous, query);
	uint32_t call = depth ? batch->previous_calls.items[depth - 1] : 0;

	for (; depth < query->frame_count; depth++) {
		const struct symbol_frame *frame = from_outside(query, depth);

		call = number_call(batch, (struct indexed_call){
						  .function = number_function(batch, frame),
						  .file = number_text(batch, frame->file),
						  .caller = call,
						  .caller_line = depth ? frame[1].line : 0,
					  });
		*vec_slot(&batch->previous_calls, depth) = call;
	}
	batch->previous = query;
	return call;
}

void name_index_add(struct name_index *index, const struct code_point *points, size_t count)
{
	struct batch batch = { .index = index };

	for (size_t i = 0; i < count; i++) {
		const struct symbol_query *query = points[i].query;
		const uint32_t call = innermost_call(&batch, query);

		vec_push(&index->places,
			 { points[i].address, call, call ? query->frames->line : 0 });
	}
	table_free(&batch.text_at);
	table_free(&batch.call_numbers);
	vec_free(&batch.previous_calls);
}

void name_index_make_whole(struct name_index *index)
{
	struct indexed_place last = { 0 };
	size_t kept = 0;

	vec_sort_by_key(&index->places);
	vec_each(place, &index->places)
		if (place->call != last.call || place->line != last.line)
			index->places.items[kept++] = last = *place;
	index->places.count = kept;
	index->summary.is_whole = true;
}

/* The last that is at or below `address`, or NULL. */
static const struct indexed_place *place_of(const struct name_index *index, uint64_t address)
{
	size_t low = 0, high = index->places.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (index->places.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &index->places.items[low - 1] : NULL;
}

/* Texts are copied, once each, so that a big index need not outlast the lookups. */
struct lookup {
	const struct name_index *index;
	struct arena *arena;
	VEC(const char *) copies;
	struct table copy_of;
};

static const char *text_of(struct lookup *lookup, uint32_t number)
{
	const struct key key = KEY(number, 0);

	if (!number)
		return NULL;
	if (!table_get(&lookup->copy_of, key)) {
		vec_push(&lookup->copies,
			 arena_strdup(lookup->arena, &lookup->index->texts.items[number - 1]));
		table_put(&lookup->copy_of, key, (uint32_t)lookup->copies.count);
	}
	return lookup->copies.items[table_get(&lookup->copy_of, key) - 1];
}

static void answer(struct lookup *lookup, const struct indexed_place *place,
		   struct symbol_query *query)
{
	const struct indexed_call *calls = lookup->index->calls.items;
	uint32_t count = 0, line = place->line;

	for (uint32_t at = place->call; at; at = calls[at - 1].caller)
		count++;
	struct symbol_frame *frame = arena_alloc(lookup->arena, count * sizeof(*frame));

	query->frames = frame;
	query->frame_count = count;
	for (uint32_t at = place->call; at; at = calls[at - 1].caller) {
		const struct indexed_call *call = &calls[at - 1];
		const struct indexed_function *function =
			&lookup->index->functions.items[call->function - 1];

		*frame++ = (struct symbol_frame){
			.function = text_of(lookup, function->name),
			.linkage_name = text_of(lookup, function->linkage_name),
			.file = text_of(lookup, call->file),
			.line = line,
			.defined_at = function->defined_at,
			.defined_in = text_of(lookup, function->defined_in),
			.symbol = text_of(lookup, function->symbol),
			.local_to = text_of(lookup, function->local_to),
		};
		line = call->caller_line;
	}
}

bool name_index_describe(const struct name_index *index, const struct code_point *points,
			 size_t count, struct arena *arena)
{
	struct lookup lookup = { .index = index, .arena = arena };

	for (size_t i = 0; i < count && !index->summary.is_whole; i++) {
		const struct indexed_place *place = place_of(index, points[i].address);

		if (!place || place->address != points[i].address)
			return false;
	}
	for (size_t i = 0; i < count; i++) {
		const struct indexed_place *place = place_of(index, points[i].address);

		if (place && place->call)
			answer(&lookup, place, points[i].query);
	}
	vec_free(&lookup.copies);
	table_free(&lookup.copy_of);
	return true;
}

bool name_index_read(struct name_index *index, const struct cache_key *entry)
{
	struct cache_part parts[PARTS];

	if (!cache_read(entry, parts, PARTS))
		return false;
	memcpy(&index->summary, parts[PART_SUMMARY].bytes, sizeof(index->summary));
	free(parts[PART_SUMMARY].bytes);
	vec_adopt_part(&index->places, parts[PART_PLACES]);
	vec_adopt_part(&index->calls, parts[PART_CALLS]);
	vec_adopt_part(&index->functions, parts[PART_FUNCTIONS]);
	vec_adopt_part(&index->texts, parts[PART_TEXTS]);
	return true;
}

bool name_index_write(const struct name_index *index, const struct cache_key *entry)
{
	const struct cache_part parts[PARTS] = {
		[PART_SUMMARY] = { (void *)&index->summary, sizeof(index->summary) },
		[PART_PLACES] = CACHE_PART_OF(&index->places),
		[PART_CALLS] = CACHE_PART_OF(&index->calls),
		[PART_FUNCTIONS] = CACHE_PART_OF(&index->functions),
		[PART_TEXTS] = CACHE_PART_OF(&index->texts),
	};

	return cache_write(entry, parts, PARTS);
}

void name_index_free(struct name_index *index)
{
	vec_free(&index->places);
	vec_free(&index->calls);
	vec_free(&index->functions);
	vec_free(&index->texts);
	table_free(&index->text_numbers);
	table_free(&index->function_numbers);
}
