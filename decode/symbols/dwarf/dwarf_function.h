/* The name and the place of the function that a DIE is code of. */
#pragma once

#include "base/table.h"
#include "decode/symbols/names/source_function.h"

#include <elfutils/libdw.h>

/* For one unit. Zero all but the first four. */
struct function_namer {
	Dwarf_Die *unit, *scopes; /* as for dwarf_unit_describe() */
	const struct symbol_table *symbols;
	struct arena *arena;

	VEC(Dwarf_Die) bodies; /* the unit's functions that have code, added by the caller */
	struct table body_of;  /* by their declaration's DIE */
	bool has_body_index;
	VEC(struct symbol_frame) inlined;
	struct table inlined_of; /* by its abstract origin's DIE */
	VEC(const char *) paths;
	struct table path_of; /* by libdw's string */
};

/* For a function that is not inlined. `symbol` holds its code, or is NULL. */
struct symbol_frame name_outermost(struct function_namer *namer, Dwarf_Die *die,
				   const struct symbol *symbol);
struct symbol_frame name_inlined(struct function_namer *namer, Dwarf_Die *die);

/* A lasting copy of libdw's path, joined to the directory of the build if it is relative. */
const char *namer_keep_path(struct function_namer *namer, Dwarf_Die *unit, const char *path);
/* The path that an attribute such as DW_AT_call_file gives, or NULL. */
const char *namer_file(struct function_namer *namer, Dwarf_Attribute *attribute);

void function_namer_free(struct function_namer *namer);
