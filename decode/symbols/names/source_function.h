/*
 * From a symbol to the function in the source that it is code of. Parts and copies lead to their
 * function, an alias to the name that programs call, and namesakes are told apart.
 */
#pragma once

#include "decode/symbols/symbol_query.h"
#include "decode/symbols/symbol_table.h"

/* Fills in all of `frame` that the symbol table knows. */
void name_by_symbol(const struct symbol_table *table, const struct symbol *symbol,
		    struct symbol_frame *frame, struct arena *arena);
/*
 * Sets only the names, for code that debug information calls `own_name`, as linked or demangled.
 * A linker may have folded other functions into the same code, and their names are passed over.
 * False if no symbol there has that name.
 */
bool name_by_own_symbol(const struct symbol_table *table, const struct symbol *symbol,
			const char *own_name, struct symbol_frame *frame, struct arena *arena);
/* Sets only the names, for a function that has no symbol. */
void name_by_linkage(const char *linkage_name, struct symbol_frame *frame, struct arena *arena);

/* Whether another file may have another function of that name. */
bool is_local_function(const char *symbol, bool is_external);
