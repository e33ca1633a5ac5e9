/* What unwinding needs to know of each architecture. Private to symbols/. */
#pragma once

#include "decode/unwind/cfi_file.h"
#include "decode/unwind/cfi_rule.h"

struct unwind_arch {
	unsigned machine;   /* ELF's */
	uint8_t sp, fp, pc; /* DWARF's numbers */
	/* The DWARF number of each of perf's registers; CFI_REGISTERS where there is none. */
	const uint8_t *registers;
	size_t register_count;

	/* Steps through a frame record: the caller's frame pointer, then the return address. */
	const struct cfi_rule *frame_pointer_rule;
	bool record_is_at_frame_top; /* so that the caller's stack pointer follows from it */

	/* The sizes that an address can have below a pointer signature: widest first, then 0. */
	const uint8_t *address_bits;

	/* A rule that the code itself implies, or NULL. `code` starts at the frame's pc. */
	const struct cfi_rule *(*infer_rule)(const struct cfi_code *code, bool is_exact);
	/* The rule for a signal frame at `sp`, known by its content, or NULL. May itself be NULL.
	 */
	const struct cfi_rule *(*find_signal_frame)(const struct cfi_memory *memory, uint64_t sp);
};

extern const struct unwind_arch unwind_x86_64, unwind_aarch64;

#define UNWIND_SAVED(reg, at)                                                                      \
	{                                                                                          \
		.source = CFI_AT_CFA, .target = (reg), .offset = (at)                              \
	}
#define UNWIND_CFA(reg, plus) .cfa = { .source = CFI_REGISTER, .base = (reg), .offset = (plus) }
#define UNWIND_SAVES(array) .saves = (array), .save_count = COUNT_OF(array)
