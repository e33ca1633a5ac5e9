/* The functions that an ELF file names, at their link-time addresses. */
#pragma once

#include "decode/symbols/elf/elf_file.h"
#include "decode/symbols/symbol_table.h"

/*
 * Each adds to the table, and says whether the file has such symbols. Of a relocatable file, they
 * add those of .text only. `type` is SHT_SYMTAB or SHT_DYNSYM.
 */
bool elf_symbols_read(const struct elf_file *file, GElf_Word type, struct symbol_table *table);
bool elf_symbols_read_minidebuginfo(const struct elf_file *file, struct symbol_table *table);

/* Any defined symbol, by a linear search. */
bool elf_symbols_lookup(const struct elf_file *file, const char *name, GElf_Sym *symbol);

/* Adds each PLT stub to `stubs` under its target's name. `functions` names indirect targets. */
void elf_symbols_read_plt(const struct elf_file *file, const struct symbol_table *functions,
			  struct symbol_table *stubs);
