#include "decode/unwind/arch.h"

#include <elf.h>

/* clang-format off */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };
#define NONE CFI_REGISTERS

static const uint8_t perf_registers[] = {
	RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP,
	NONE, NONE, NONE, NONE, NONE, NONE, NONE, /* flags and segments */
	R8, R9, R10, R11, R12, R13, R14, R15,
};

/* The kernel's ucontext, which lies at the stack pointer once a handler has returned. */
#define CONTEXT(reg, index) UNWIND_SAVED(reg, 40 + 8 * (index))
static const struct cfi_value signal_saves[] = {
	CONTEXT(R8, 0),   CONTEXT(R9, 1),   CONTEXT(R10, 2),  CONTEXT(R11, 3),  CONTEXT(R12, 4),
	CONTEXT(R13, 5),  CONTEXT(R14, 6),  CONTEXT(R15, 7),  CONTEXT(RDI, 8),  CONTEXT(RSI, 9),
	CONTEXT(RBP, 10), CONTEXT(RBX, 11), CONTEXT(RDX, 12), CONTEXT(RAX, 13), CONTEXT(RCX, 14),
	CONTEXT(RSP, 15), CONTEXT(RIP, 16),
};
/* clang-format on */

#define RETURN_FROM_SIGNAL "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05" /* mov $15,%rax; syscall */
#define BRANCH_TARGET "\xf3\x0f\x1e\xfa"			  /* endbr64 */
#define PUSH_FRAME_POINTER "\x55"
#define SET_FRAME_POINTER "\x48\x89\xe5"
#define RETURN "\xc3"
#define RETURN_AND_POP "\xc2"
#define JUMP "\xe9"
#define STARTS_WITH(code, text)                                                                    \
	((code)->size >= sizeof(text) - 1 && memcmp((code)->bytes, text, sizeof(text) - 1) == 0)

#define PLT_HEADER_SIZE 16

static const struct cfi_value record_saves[] = { UNWIND_SAVED(RBP, -16), UNWIND_SAVED(RIP, -8) };
static const struct cfi_value return_saves[] = { UNWIND_SAVED(RIP, -8) };

static const struct cfi_rule frame_pointer_rule = { UNWIND_CFA(RBP, 16), UNWIND_SAVES(record_saves),
						    .return_register = RIP };
static const struct cfi_rule signal_rule = { UNWIND_CFA(RSP, 0), UNWIND_SAVES(signal_saves),
					     .return_register = RIP, .is_signal = true };
/* By the number of words pushed since the call. */
static const struct cfi_rule pushed[] = {
	{ UNWIND_CFA(RSP, 8), UNWIND_SAVES(return_saves), .return_register = RIP },
	{ UNWIND_CFA(RSP, 16), UNWIND_SAVES(return_saves), .return_register = RIP },
	{ UNWIND_CFA(RSP, 24), UNWIND_SAVES(return_saves), .return_register = RIP },
};

/* A lazy stub pushes its index and jumps to the table's header, which pushes once more. */
static const struct cfi_rule *stub_rule(const struct cfi_code *code)
{
	if (!code->has_lazy_part)
		return &pushed[0];
	if (code->section_offset < PLT_HEADER_SIZE)
		return &pushed[code->section_offset ? 2 : 1];
	return &pushed[STARTS_WITH(code, JUMP)];
}

static const struct cfi_rule *infer_rule(const struct cfi_code *code, bool is_exact)
{
	if (STARTS_WITH(code, RETURN_FROM_SIGNAL))
		return &signal_rule;
	if (!is_exact)
		return NULL;
	if (code->is_stub)
		return stub_rule(code);
	/* At these points the frame pointer is the caller's, and following it would skip a frame.
	 */
	if ((code->is_in_section && !code->section_offset) || STARTS_WITH(code, BRANCH_TARGET) ||
	    STARTS_WITH(code, PUSH_FRAME_POINTER) || STARTS_WITH(code, RETURN) ||
	    STARTS_WITH(code, RETURN_AND_POP))
		return &pushed[0];
	return STARTS_WITH(code, SET_FRAME_POINTER) ? &pushed[1] : NULL;
}

const struct unwind_arch unwind_x86_64 = {
	.machine = EM_X86_64,
	.sp = RSP,
	.fp = RBP,
	.pc = RIP,
	.registers = perf_registers,
	.register_count = COUNT_OF(perf_registers),
	.frame_pointer_rule = &frame_pointer_rule,
	.record_is_at_frame_top = true,
	.address_bits = (const uint8_t[]){ 64, 0 },
	.infer_rule = infer_rule,
};
