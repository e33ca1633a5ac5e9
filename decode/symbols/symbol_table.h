/* Symbols sorted by address, from an ELF file or kallsyms. Read-only once sorted. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

/* In rising order of preference among aliases. */
enum symbol_binding {
	SYMBOL_WEAK,
	SYMBOL_LOCAL,
	SYMBOL_GLOBAL,
};

struct symbol {
	uint64_t start;
	const char *name;
	uint32_t size;	      /* if `is_unsized`, only a limit: it ends where the next one starts */
	uint32_t module : 27; /* for kallsyms: 0 is the kernel proper; else an index into `files` */
	uint32_t binding : 2; /* enum symbol_binding */
	uint32_t is_unsized : 1;
	uint32_t is_label : 1; /* of no type */
	uint32_t is_ifunc : 1; /* the code at `start` only chooses the function */
};

/* A zeroed one is empty. */
struct symbol_table {
	VEC(struct symbol) symbols;
	struct arena names;
	VEC(const char *) files; /* of an ELF file's static functions; the first is "", for none */
	/* Chains of symbols by the stem of their names. Positions count from 1. */
	uint32_t *first_by_hash, *next_by_position;
	size_t hash_mask;
	bool is_go; /* where "main.cold" is no part of "main", but a function of that package */
};

static inline bool symbol_is_in_module(const struct symbol_table *table,
				       const struct symbol *symbol, uint32_t module)
{
	return table->files.count || symbol->module == module;
}

static inline uint32_t symbol_file_number(const struct symbol_table *table,
					  const struct symbol *symbol)
{
	return table->files.count ? symbol->module : 0;
}

/* The source file of a static function, or "". */
static inline const char *symbol_file(const struct symbol_table *table, const struct symbol *symbol)
{
	return table->files.count ? table->files.items[symbol->module] : "";
}

/* Keeps the name's address, so the name should be in `names`. */
static inline void symbol_table_add(struct symbol_table *table, struct symbol symbol)
{
	vec_push(&table->symbols, symbol);
}

/* Aliases stay in the order that they were added in. */
void symbol_table_sort(struct symbol_table *table);
/* Once sorted: drops each label without a size that lies past the start of a sized symbol, in it.
 */
void symbol_table_drop_inner_labels(struct symbol_table *table);
/* For the cache: the bytes at `first_by_hash`, which a table of the same kernel symbols can own. */
size_t symbol_table_stems_size(const struct symbol_table *table);
void symbol_table_adopt_stems(struct symbol_table *table, uint32_t *stems);
void symbol_table_free(struct symbol_table *table);

/*
 * The symbol that holds `address`, or NULL. Among aliases, it is the one that perf would show.
 * The answer is the same from `address` up to and including `*same_through`.
 */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address,
				       uint64_t *same_through);
/* The same, but only if it starts at `address`. */
const struct symbol *symbol_table_at(const struct symbol_table *table, uint64_t address);
/* These two go through the symbols that start where `symbol` does. NULL follows the last. */
const struct symbol *symbol_table_first_at(const struct symbol_table *table,
					   const struct symbol *symbol);
const struct symbol *symbol_table_next_at(const struct symbol_table *table,
					  const struct symbol *symbol);
typedef VEC(const struct symbol *) symbol_list;

/* The symbols of its module that differ from `symbol` by no more than suffixes, itself included. */
symbol_list symbol_table_relatives(const struct symbol_table *table, const struct symbol *symbol);
void symbol_list_free(symbol_list *list);

/* A linear search. */
const struct symbol *symbol_table_named(const struct symbol_table *table, const char *name);
