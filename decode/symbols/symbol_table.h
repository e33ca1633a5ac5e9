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
	uint32_t module : 28; /* for kallsyms: 0 is the kernel proper */
	uint32_t binding : 2; /* enum symbol_binding */
	uint32_t is_unsized : 1;
	uint32_t is_label : 1; /* of no type */
};

/* A zeroed one is empty. */
struct symbol_table {
	VEC(struct symbol) symbols;
	struct arena names;
};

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
void symbol_table_free(struct symbol_table *table);

/*
 * The symbol that holds `address`, or NULL. Among aliases, it is the one that perf would show.
 * The answer is the same from `address` up to and including `*same_through`.
 */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address,
				       uint64_t *same_through);
/* The same, but only if it starts at `address`. */
const struct symbol *symbol_table_at(const struct symbol_table *table, uint64_t address);
/* A linear search. */
const struct symbol *symbol_table_named(const struct symbol_table *table, const char *name);
