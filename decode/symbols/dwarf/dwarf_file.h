/* Inlined calls, files and lines from one file's DWARF. One thread at a time. */
#pragma once

#include "base/error.h"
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
 * Gives the name of a .dwo file that was needed and not found, or NULL.
 */
const char *dwarf_file_describe(struct dwarf_file *file, const struct code_point *points,
				size_t count, const struct symbol_table *symbols,
				struct arena *arena);
