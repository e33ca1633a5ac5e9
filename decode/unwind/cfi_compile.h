/* Turns libdw's description of a frame into a compact rule. Private to symbols/. */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "base/vec.h"
#include "decode/unwind/cfi_rule.h"

#include <elfutils/libdw.h>

/* Holds each distinct rule once: a few hundred serve a whole system. A zeroed one is empty. */
struct cfi_store {
	struct table index;
	VEC(const void *) items;
	struct arena arena;
};

/* NULL for a frame that cannot be followed. `sp` is the stack pointer's DWARF number. */
const struct cfi_rule *cfi_compile(struct cfi_store *store, Dwarf_Frame *frame, unsigned sp);
void cfi_store_free(struct cfi_store *store);
