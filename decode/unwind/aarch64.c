#include "decode/unwind/arch.h"

#include <elf.h>
#include <endian.h>

enum {
	FP = 29,
	LR,
	SP,
	PC,
};

/* In the kernel's signal frame: x0 to x30, sp and pc; then the record of vector registers. */
#define SIGNAL_REGISTERS_AT 312
#define SIGNAL_VECTORS_AT 592
#define VECTORS_MAGIC 0x46508001U

/* clang-format off */
static const uint8_t perf_registers[] = {
	0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
	17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, FP, LR, SP, PC,
};

#define CONTEXT(reg) UNWIND_SAVED(reg, SIGNAL_REGISTERS_AT + 8 * (reg))
static const struct cfi_value signal_saves[] = {
	CONTEXT(19), CONTEXT(20), CONTEXT(21), CONTEXT(22), CONTEXT(23), CONTEXT(24), CONTEXT(25),
	CONTEXT(26), CONTEXT(27), CONTEXT(28), CONTEXT(FP), CONTEXT(LR), CONTEXT(SP), CONTEXT(PC),
};
/* clang-format on */

#define RETURN 0xd65f03c0U
#define SIGN_RETURN_ADDRESS 0xd503233fU	 /* paciasp */
#define CHECK_RETURN_ADDRESS 0xd50323bfU /* autiasp */
#define CALL_TARGET 0xd503245fU		 /* bti c */
#define PUSH_RECORD 0xa9807bfdU		 /* stp x29, x30, [sp, #N]! */
#define PUSH_RECORD_MASK 0xffc07fffU

static const struct cfi_value record_saves[] = { UNWIND_SAVED(FP, -16), UNWIND_SAVED(LR, -8) };

static const struct cfi_rule frame_pointer_rule = { UNWIND_CFA(FP, 16), UNWIND_SAVES(record_saves),
						    .return_register = LR };
static const struct cfi_rule signal_rule = { UNWIND_CFA(SP, 0), UNWIND_SAVES(signal_saves),
					     .return_register = PC, .is_signal = true };
static const struct cfi_rule frameless_rule = { UNWIND_CFA(SP, 0), .return_register = LR };

static const struct cfi_rule *infer_rule(const struct cfi_code *code, bool is_exact)
{
	if (!is_exact || code->size < sizeof(uint32_t))
		return NULL;

	const uint32_t instruction = le32toh(load_u32(code->bytes, false));
	const bool is_frameless =
		code->is_stub || instruction == RETURN || instruction == SIGN_RETURN_ADDRESS ||
		instruction == CHECK_RETURN_ADDRESS || instruction == CALL_TARGET ||
		(instruction & PUSH_RECORD_MASK) == PUSH_RECORD;

	return is_frameless ? &frameless_rule : NULL;
}

/* The vdso's trampoline has no rule, and another machine's vdso is rarely at hand. */
static const struct cfi_rule *find_signal_frame(const struct cfi_memory *memory, uint64_t sp)
{
	const uint64_t address = sp + SIGNAL_VECTORS_AT;

	if (!cfi_holds(memory, address, sizeof(uint32_t)) ||
	    load_u32(memory->bytes + (address - memory->start), memory->swap) != VECTORS_MAGIC)
		return NULL;
	return &signal_rule;
}

const struct unwind_arch unwind_aarch64 = {
	.machine = EM_AARCH64,
	.sp = SP,
	.fp = FP,
	.pc = PC,
	.registers = perf_registers,
	.register_count = COUNT_OF(perf_registers),
	.frame_pointer_rule = &frame_pointer_rule,
	.address_bits = (const uint8_t[]){ 52, 48, 47, 42, 39, 36, 0 },
	.infer_rule = infer_rule,
	.find_signal_frame = find_signal_frame,
};
