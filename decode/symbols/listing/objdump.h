/* Disassembly, by running objdump or llvm-objdump. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

#include <stdint.h>
#include <stdio.h>

struct instruction {
	uint64_t address;
	const char *text;
};

typedef VEC(struct instruction) instruction_list;

struct objdump {
	const char *program; /* NULL until one of the usual ones has worked */
	int binary;	/* a descriptor, so that no name from a recording reaches the program */
	bool is_module; /* each of its sections starts at 0, and only .text is wanted */
	struct arena *arena; /* for the instructions' text */
};

/* Adds the instructions from `start` up to `end`. Fails if there is none. */
bool objdump_run(struct objdump *objdump, uint64_t start, uint64_t end, instruction_list *list,
		 struct error *err);
/* The same from what the program printed. */
void objdump_read(FILE *output, uint64_t start, uint64_t end, struct arena *arena,
		  instruction_list *list);
