#pragma once

/* Why a stack stops short of its root. The numbers are stored: only add to them. */
enum stack_end {
	STACK_WHOLE,		  /* or not known to be cut */
	STACK_DEPTH_LIMIT,	  /* the kernel's, the LBR's or ours */
	STACK_DUMP_TOO_SMALL,	  /* the next frame lies past the copied stack */
	STACK_NO_UNWIND_INFO,	  /* the binary has no rule for this address */
	STACK_MISSING_BINARY,	  /* or a mismatched one */
	STACK_UNMAPPED_ADDRESS,	  /* a return address in no known map */
	STACK_BAD_FRAME,	  /* a rule that cannot be followed, or that loops */
	STACK_NO_REGISTERS,	  /* a register or the stack was not recorded */
	STACK_UNSUPPORTED_ARCH,	  /* no unwinder for this architecture or ABI */
	STACK_DEFERRED_NOT_FOUND, /* the user part of a deferred chain never came */
	STACK_NO_FRAME_POINTER,	  /* a chain stops, or goes astray, in code that keeps none */
	STACK_CALLER_MISSING,	  /* a chain goes on past such code, but has a gap there */
	STACK_END_COUNT,
};

/* As the `stack_summary` and `sample` views spell it; NULL for STACK_WHOLE. */
static inline const char *stack_end_name(enum stack_end end)
{
	static const char *const names[STACK_END_COUNT] = {
		[STACK_DEPTH_LIMIT] = "depth_limit",
		[STACK_DUMP_TOO_SMALL] = "dump_too_small",
		[STACK_NO_UNWIND_INFO] = "no_unwind_info",
		[STACK_MISSING_BINARY] = "missing_binary",
		[STACK_UNMAPPED_ADDRESS] = "unmapped_address",
		[STACK_BAD_FRAME] = "bad_frame",
		[STACK_NO_REGISTERS] = "no_registers",
		[STACK_UNSUPPORTED_ARCH] = "unsupported_arch",
		[STACK_DEFERRED_NOT_FOUND] = "deferred_not_found",
		[STACK_NO_FRAME_POINTER] = "no_frame_pointer",
		[STACK_CALLER_MISSING] = "caller_missing",
	};

	return names[end];
}
