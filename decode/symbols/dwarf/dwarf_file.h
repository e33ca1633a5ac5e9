/* Inlined calls, files and lines from one file's DWARF. One thread at a time. */
#pragma once

#include "base/error.h"
#include "base/workers.h"
#include "decode/symbols/elf/elf_file.h"
#include "decode/symbols/symbol_query.h"
#include "decode/symbols/symbol_table.h"

struct dwarf_file;

/* Takes both files, and holds no descriptor. `supplement` is its dwz file, or a closed one. */
struct dwarf_file *dwarf_file_open(struct elf_file *file, struct elf_file *supplement,
				   struct error *err);
/* Takes split units from a .dwp file, which it keeps open. `path` may be NULL. */
void dwarf_file_use_package(struct dwarf_file *file, const char *path);
void dwarf_file_close(struct dwarf_file *file);

/*
 * Improves the answers of the points, which are sorted by address, with memory from `arena`.
 * No answer depends on which other points are asked, since the cache keeps them.
 * Gives the name of a .dwo file that was needed and not found, or NULL.
 */
const char *dwarf_file_describe(struct dwarf_file *file, const struct code_point *points,
				size_t count, const struct symbol_table *symbols,
				struct arena *arena, struct workers *workers);

/* Whether an answer so far depended on a .dwo or .dwp file, or on its absence. */
bool dwarf_file_has_met_split_unit(const struct dwarf_file *file);
/* The share of the units that were walked so far, and one more if the file had to be inflated. */
double dwarf_file_effort(const struct dwarf_file *file);
/* Of its units, in bytes. */
uint64_t dwarf_file_size(const struct dwarf_file *file);
/* Adds each address where a unit, a scope or a line starts or ends. False if a unit is split. */
bool dwarf_file_add_edges(struct dwarf_file *file, const struct symbol_table *symbols,
			  address_list *edges);
/* Takes sorted addresses. Leaves one of each, with those of one unit together. */
void dwarf_file_group_by_unit(struct dwarf_file *file, const struct symbol_table *symbols,
			      address_list *addresses);
