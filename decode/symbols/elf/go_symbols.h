/* The table of functions that Go's runtime needs, and that stripping therefore leaves. */
#pragma once

#include "decode/symbols/elf/elf_file.h"
#include "decode/symbols/symbol_table.h"

/* Adds its functions to the table. False if the file has none that can be read. */
bool go_symbols_read(const struct elf_file *file, struct symbol_table *table);
