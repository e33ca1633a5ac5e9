/* The table of functions that Go's runtime needs, and that stripping therefore leaves. */
#pragma once

#include "decode/symbols/elf/elf_file.h"
#include "decode/symbols/symbol_table.h"

/* Adds its functions to the table. False if the file has none that can be read. */
bool go_symbols_read(const struct elf_file *file, struct symbol_table *table);

struct go_function {
	uint64_t start, end;
	uint32_t stack_sizes; /* where its table of them starts */
};

/* What stands in for unwind rules, of which Go writes no .eh_frame. A zeroed one is empty. */
struct go_frames {
	VEC(struct go_function) functions; /* by address */
	uint8_t *tables;
	size_t tables_size;
};

void go_frames_read(const struct elf_file *file, struct go_frames *frames);
/* How much an x86-64 function has pushed at `offset` from its start; negative if unknown. */
int64_t go_stack_size(const struct go_frames *frames, uint32_t stack_sizes, uint64_t offset);
void go_frames_free(struct go_frames *frames);
