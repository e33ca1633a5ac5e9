/* How to get from one frame to its caller, as plain data. Private to symbols/. */
#pragma once

#include "base/cursor.h"
#include "decode/model/stack_end.h"

/* DWARF's numbers up to aarch64's pc. No caller is found through a higher register. */
#define CFI_REGISTERS 33
#define CFI_MAX_OPS 64

/* One DWARF operation. A branch's operand is the index of its target. */
struct cfi_op {
	uint64_t operand;
	uint32_t code;
	uint32_t reg; /* of DW_OP_bregx, to which all reads of a register are reduced */
};

enum cfi_source {
	CFI_AT_CFA,	   /* in memory, at the CFA plus `offset` */
	CFI_REGISTER,	   /* register `base` plus `offset` */
	CFI_AT_EXPRESSION, /* in memory, at the value of `ops` */
	CFI_EXPRESSION,
};

struct cfi_value {
	uint8_t source; /* enum cfi_source */
	uint8_t target; /* the caller's register that gets it, below CFI_REGISTERS */
	uint8_t base;
	uint8_t op_count;
	int32_t offset;
	const struct cfi_op *ops;
};

/* A register that has no entry in `saves` keeps its value; the stack pointer becomes the CFA. */
struct cfi_rule {
	struct cfi_value cfa;
	const struct cfi_value *saves;
	uint32_t save_count;
	uint8_t return_register;
	bool has_only_slots; /* a shortcut: all saves are CFI_AT_CFA, and none is the stack pointer
			      */
	bool is_signal;	     /* the caller was interrupted, so its address is exact */
	bool is_outermost;   /* there is no caller */
};

struct cfi_frame {
	uint64_t registers[CFI_REGISTERS];
	uint64_t known;	  /* a bit for each register */
	uint64_t cut_off; /* those unknown because they were saved past the copied stack */
	uint8_t sp, pc;	  /* which registers these are */
	bool is_exact;	  /* pc is not a return address */
};

/* The copied stack. */
struct cfi_memory {
	const uint8_t *bytes;
	uint64_t start, size;
	bool swap;
};

static inline bool cfi_holds(const struct cfi_memory *memory, uint64_t address, uint64_t size)
{
	return memory->size >= size && address - memory->start <= memory->size - size;
}

static inline bool cfi_read(const struct cfi_memory *memory, uint64_t address, uint64_t *value)
{
	if (!cfi_holds(memory, address, sizeof(*value)))
		return false;
	*value = load_u64(memory->bytes + (address - memory->start), memory->swap);
	return true;
}

/* These three give STACK_WHOLE on success, else the reason. Any operations and stack are safe. */

static inline enum stack_end cfi_register(const struct cfi_frame *frame, uint32_t reg,
					  uint64_t *value)
{
	if (reg >= CFI_REGISTERS)
		return STACK_BAD_FRAME;
	if (!(frame->known & BIT(reg)))
		return frame->cut_off & BIT(reg) ? STACK_DUMP_TOO_SMALL : STACK_NO_REGISTERS;
	*value = frame->registers[reg];
	return STACK_WHOLE;
}

enum stack_end cfi_evaluate(const struct cfi_op *ops, size_t count, const struct cfi_frame *frame,
			    const struct cfi_memory *memory, uint64_t cfa, uint64_t *value);

/* Turns `frame` into its caller. */
enum stack_end cfi_step(const struct cfi_rule *rule, const struct cfi_memory *memory,
			struct cfi_frame *frame);
