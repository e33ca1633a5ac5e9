/* The global offset table: which function the dynamic linker puts in each slot. */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "decode/symbols/elf/elf_file.h"

struct got_entry {
	const char *name; /* NULL if the relocation gives an address instead */
	uint64_t address; /* of a function in this file, or of the resolver that chooses one */
	bool is_resolver;
};

/* A zeroed one is empty. */
struct got {
	VEC(struct got_entry) entries;
	struct table entry_of_slot;
	VEC(uint64_t) stub_slots; /* in the order of the PLT's relocations */
	struct arena names;
};

void got_read(struct got *got, const struct elf_file *file);
/* `slot` is an address. NULL if no relocation fills it. */
const struct got_entry *got_find(const struct got *got, uint64_t slot);
void got_free(struct got *got);
