#include "decode/symbols/symbol_table.h"

#include "base/radix_sort.h"
#include "base/table.h"
#include "decode/symbols/demangle.h"
#include "decode/symbols/names/spelling.h"

enum {
	/* How far back to look for a function that encloses smaller ones. */
	MOST_NESTED_SYMBOLS = 16,
	/* Bounds the work where thousands of symbols share a name. */
	MOST_RELATIVES = 1024,
	/* Few symbols are looked up, so it pays more to keep the heads of the chains in the cache.
	 */
	SYMBOLS_IN_CHAIN = 16,
};

static uint32_t *chain_of(const struct symbol_table *table, const char *name, size_t stem_length)
{
	return &table->first_by_hash[key_of_bytes(name, stem_length, 0).a & table->hash_mask];
}

static size_t count_chains(const struct symbol_table *table)
{
	size_t chains = 1;

	while (chains * SYMBOLS_IN_CHAIN < table->symbols.count)
		chains *= 2;
	return chains;
}

size_t symbol_table_stems_size(const struct symbol_table *table)
{
	return (count_chains(table) + table->symbols.count) * sizeof(*table->first_by_hash);
}

void symbol_table_adopt_stems(struct symbol_table *table, uint32_t *stems)
{
	free(table->first_by_hash);
	table->first_by_hash = stems;
	table->next_by_position = stems + count_chains(table);
	table->hash_mask = count_chains(table) - 1;
}

static void index_stems(struct symbol_table *table)
{
	symbol_table_adopt_stems(table, xcalloc(1, symbol_table_stems_size(table)));
	for (size_t i = table->symbols.count; i--;) {
		const char *name = table->symbols.items[i].name;
		uint32_t *first = chain_of(table, name, spelling_of(name).stem_length);

		table->next_by_position[i] = *first;
		*first = (uint32_t)i + 1;
		table->is_go |= name[0] == 'r' && strcmp(name, "runtime.main") == 0;
	}
}

symbol_list symbol_table_relatives(const struct symbol_table *table, const struct symbol *symbol)
{
	const size_t length = spelling_of(symbol->name).stem_length;
	symbol_list relatives = { 0 };

	for (uint32_t at = *chain_of(table, symbol->name, length);
	     at && relatives.count < MOST_RELATIVES; at = table->next_by_position[at - 1]) {
		const struct symbol *other = &table->symbols.items[at - 1];

		if (symbol_is_in_module(table, other, symbol->module) &&
		    strncmp(other->name, symbol->name, length) == 0 &&
		    spelling_of(other->name).stem_length == length)
			vec_push(&relatives, other);
	}
	return relatives;
}

void symbol_list_free(symbol_list *list)
{
	vec_free(list);
}

void symbol_table_sort(struct symbol_table *table)
{
	vec_sort_by_key(&table->symbols);
	index_stems(table);
}

void symbol_table_drop_inner_labels(struct symbol_table *table)
{
	struct symbol outer = { 0 }; /* the sized symbol that reaches farthest so far */
	size_t kept = 0;

	vec_each(symbol, &table->symbols) {
		const uint64_t into_outer = symbol->start - outer.start;
		const uint64_t room = into_outer < outer.size ? outer.size - into_outer : 0;

		if (symbol->is_label && symbol->is_unsized && into_outer && room)
			continue;
		if (!symbol->is_unsized && symbol->size > room)
			outer = *symbol;
		table->symbols.items[kept++] = *symbol;
	}
	if (kept == table->symbols.count)
		return;
	table->symbols.count = kept;
	index_stems(table);
}

void symbol_table_free(struct symbol_table *table)
{
	vec_free(&table->symbols);
	vec_free(&table->files);
	free(table->first_by_hash);
	table->first_by_hash = NULL;
	arena_free(&table->names);
}

const struct symbol *symbol_table_first_at(const struct symbol_table *table,
					   const struct symbol *symbol)
{
	while (symbol > table->symbols.items && symbol[-1].start == symbol->start)
		symbol--;
	return symbol;
}

const struct symbol *symbol_table_next_at(const struct symbol_table *table,
					  const struct symbol *symbol)
{
	const struct symbol *next = symbol + 1;

	return next < table->symbols.items + table->symbols.count && next->start == symbol->start
		       ? next
		       : NULL;
}

static bool reads_better(const char *name, const char *rival)
{
	struct arena scratch = { 0 };
	const char *a = demangle(&scratch, name) ?: name, *b = demangle(&scratch, rival) ?: rival;
	const size_t a_underscores = strspn(a, "_"), b_underscores = strspn(b, "_");
	const bool is_better = a_underscores != b_underscores ? a_underscores < b_underscores
							      : strlen(a) > strlen(b);

	arena_free(&scratch);
	return is_better;
}

static bool is_better_alias(const struct symbol *symbol, const struct symbol *rival)
{
	if (symbol->is_label != rival->is_label)
		return rival->is_label;
	if (symbol->binding != rival->binding)
		return symbol->binding > rival->binding;
	return reads_better(symbol->name, rival->name);
}

/*
 * Chooses among the symbols that start where `last` does and reach `address`. One without a size
 * ends at the next, so it is empty unless it is listed last.
 */
static const struct symbol *best_alias(const struct symbol_table *table, const struct symbol *last,
				       uint64_t address)
{
	const struct symbol *best = NULL;

	for (const struct symbol *symbol = symbol_table_first_at(table, last); symbol <= last;
	     symbol++) {
		if ((symbol->is_unsized && symbol != last) ||
		    address - symbol->start >= symbol->size)
			continue;
		if (!best || is_better_alias(symbol, best))
			best = symbol;
	}
	return best;
}

static const struct symbol *enclosing_symbol(const struct symbol_table *table, size_t below,
					     uint64_t address)
{
	for (size_t back = 1; back <= MIN(below, (size_t)MOST_NESTED_SYMBOLS); back++) {
		const struct symbol *symbol = &table->symbols.items[below - back];

		if (!symbol->is_unsized && address - symbol->start < symbol->size)
			return best_alias(table, symbol, address);
	}
	return NULL;
}

/* How many symbols start at or below `address`. */
static size_t count_up_to(const struct symbol_table *table, uint64_t address)
{
	size_t low = 0, high = table->symbols.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (table->symbols.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address,
				       uint64_t *same_through)
{
	const size_t below = count_up_to(table, address);

	*same_through = address;
	if (!below)
		return NULL;
	const struct symbol *symbol = best_alias(table, &table->symbols.items[below - 1], address)
					      ?: enclosing_symbol(table, below, address);

	if (symbol && __builtin_add_overflow(symbol->start, symbol->size - 1, same_through))
		*same_through = UINT64_MAX;
	if (below < table->symbols.count)
		*same_through = MIN(*same_through, table->symbols.items[below].start - 1);
	return symbol;
}

const struct symbol *symbol_table_at(const struct symbol_table *table, uint64_t address)
{
	uint64_t same_through;
	const struct symbol *symbol = symbol_table_find(table, address, &same_through);

	return symbol && symbol->start == address ? symbol : NULL;
}

const struct symbol *symbol_table_named(const struct symbol_table *table, const char *name)
{
	vec_each(symbol, &table->symbols)
		if (!symbol->module && strcmp(symbol->name, name) == 0)
			return symbol;
	return NULL;
}
