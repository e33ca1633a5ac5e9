/* Reads calls and jumps on x86-64 and aarch64. `machine` is ELF's. */
#pragma once

#include "decode/symbols/elf/plt_stub.h"

#include <stdbool.h>

#define LONGEST_BRANCH 8

struct branch {
	uint8_t size; /* 0: the instruction is no branch */
	bool is_call;
	/* Where it goes, or the address of the word that says so. Neither for a computed one. */
	uint64_t target, slot;
};

/* On x86-64 nothing shows that `code` starts at an instruction, so check what it gives. */
struct branch branch_at(unsigned machine, struct code_bytes code);
/* The call that ends where `code` does. */
struct branch branch_call_before(unsigned machine, struct code_bytes code);
/* Whether `code` starts with an instruction that is there to crash if it is reached. */
bool branch_is_trap(unsigned machine, struct code_bytes code);
