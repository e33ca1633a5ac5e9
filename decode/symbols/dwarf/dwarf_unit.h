/* One walk over a compilation unit, for all of the addresses in it. */
#pragma once

#include "decode/symbols/names/source_function.h"

#include <elfutils/libdw.h>

struct unit_job {
	const struct code_point *points; /* sorted by address */
	size_t count;
	const struct symbol_table *symbols;
	struct arena *arena;
};

/* Linkers move the ranges of code that they dropped to address 0. */
static inline bool is_live_range(uint64_t start, uint64_t end)
{
	return start && start < end;
}

/* `unit` has the line table and `scopes` the functions; they differ only for split DWARF. */
void dwarf_unit_describe(Dwarf_Die *unit, Dwarf_Die *scopes, const struct unit_job *job);
/* Adds each address where a line, a function or an inlined call starts or ends. */
void dwarf_unit_add_edges(Dwarf_Die *unit, address_list *edges);
