/* A kernel module's file has no addresses until they are filled in. */
#pragma once

#include "decode/symbols/elf/elf_file.h"

/* Gives a relocatable file's .text that address. Does nothing to other files, or a closed one. */
void relocate_text(const struct elf_file *file, uint64_t address);
/*
 * Applies the relocations of the debug sections that are not compressed. Code outside .text gets
 * address 0. False if the architecture's relocations are not known here.
 */
bool relocate_dwarf(const struct elf_file *file);
