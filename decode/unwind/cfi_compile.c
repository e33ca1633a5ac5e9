#include "decode/unwind/cfi_compile.h"

#include <dwarf.h>

#define BRANCH_SIZE 3
#define SCRATCH_OPS 3 /* what dwarf_frame_register() asks for */

static const void *intern(struct cfi_store *store, const void *bytes, size_t size)
{
	const struct key key = key_of_bytes(bytes, size, 0);
	const uint32_t found = table_get(&store->index, key);

	if (found)
		return store->items.items[found - 1];

	const void *copy = memcpy(arena_alloc(&store->arena, size), bytes, size);

	vec_push(&store->items, copy);
	table_put(&store->index, key, (uint32_t)store->items.count);
	return copy;
}

/* libdw does not give the last operation's size, so any target past its start is the end. */
static uint64_t branch_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *branch)
{
	const int64_t target = (int64_t)branch->offset + BRANCH_SIZE + (int16_t)branch->number;

	for (size_t i = 0; i < count; i++)
		if ((int64_t)ops[i].offset == target)
			return i;
	return target > (int64_t)ops[count - 1].offset ? count : UINT64_MAX;
}

static struct cfi_op register_op(uint64_t reg, uint64_t addend)
{
	return (struct cfi_op){ addend, DW_OP_bregx, (uint32_t)MIN(reg, CFI_REGISTERS) };
}

static struct cfi_op compile_op(const Dwarf_Op *ops, size_t count, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_breg0 ... DW_OP_breg31:
		return register_op(op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return register_op(op->number, op->number2);
	case DW_OP_reg0 ... DW_OP_reg31:
		return register_op(op->atom - DW_OP_reg0, 0);
	case DW_OP_regx:
		return register_op(op->number, 0);
	case DW_OP_skip:
	case DW_OP_bra:
		return (struct cfi_op){ branch_target(ops, count, op), op->atom, 0 };
	default:
		return (struct cfi_op){ op->number, op->atom, 0 };
	}
}

static bool fits_offset(uint64_t number)
{
	return (int64_t)number == (int32_t)number;
}

/* What is too long becomes the empty expression, which fails if it is ever needed. */
static struct cfi_value compile_value(struct cfi_store *store, const Dwarf_Op *ops, size_t count,
				      bool is_address)
{
	struct cfi_op compiled[CFI_MAX_OPS];

	if (!count || count > CFI_MAX_OPS)
		return (struct cfi_value){ .source = CFI_EXPRESSION };
	for (size_t i = 0; i < count; i++)
		compiled[i] = compile_op(ops, count, &ops[i]);

	const struct cfi_op *last = &compiled[count - 1];

	if (!is_address && count == 1 && last->code == DW_OP_bregx && fits_offset(last->operand))
		return (struct cfi_value){ .source = CFI_REGISTER,
					   .base = (uint8_t)last->reg,
					   .offset = (int32_t)last->operand };
	if (is_address && count == 2 && compiled[0].code == DW_OP_call_frame_cfa &&
	    last->code == DW_OP_plus_uconst && fits_offset(last->operand))
		return (struct cfi_value){ .source = CFI_AT_CFA, .offset = (int32_t)last->operand };
	return (struct cfi_value){ .source = is_address ? CFI_AT_EXPRESSION : CFI_EXPRESSION,
				   .op_count = (uint8_t)count,
				   .ops = intern(store, compiled, count * sizeof(*compiled)) };
}

static struct cfi_value compile_location(struct cfi_store *store, const Dwarf_Op *ops, size_t count)
{
	const bool is_value = ops[count - 1].atom == DW_OP_stack_value;
	const bool is_register = count == 1 && ops[0].atom == DW_OP_regx;

	return compile_value(store, ops, count - is_value, !is_value && !is_register);
}

static bool is_the_cfa(const Dwarf_Op *ops, size_t count)
{
	return count == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
	       ops[1].atom == DW_OP_stack_value;
}

const struct cfi_rule *cfi_compile(struct cfi_store *store, Dwarf_Frame *frame, unsigned sp)
{
	struct cfi_value saves[CFI_REGISTERS];
	struct cfi_rule rule = { .has_only_slots = true };
	const int return_register = dwarf_frame_info(frame, NULL, NULL, &rule.is_signal);
	Dwarf_Op scratch[SCRATCH_OPS], *ops;
	size_t count;

	if (return_register < 0 || return_register >= CFI_REGISTERS ||
	    dwarf_frame_cfa(frame, &ops, &count) != 0)
		return NULL;
	rule.return_register = (uint8_t)return_register;
	rule.cfa = compile_value(store, ops, count, false);
	for (int reg = 0; reg < CFI_REGISTERS; reg++) {
		if (dwarf_frame_register(frame, reg, scratch, &ops, &count) != 0)
			return NULL;
		/*
		 * Only an undefined return address means anything: libdw also calls undefined some
		 * preserved registers that the rule merely leaves out, such as rbx.
		 */
		if (!count && ops && reg == return_register)
			rule.is_outermost = true;
		if (!count || ((unsigned)reg == sp && is_the_cfa(ops, count)))
			continue;
		saves[rule.save_count] = compile_location(store, ops, count);
		rule.has_only_slots &=
			saves[rule.save_count].source == CFI_AT_CFA && (unsigned)reg != sp;
		saves[rule.save_count++].target = (uint8_t)reg;
	}
	if (rule.save_count)
		rule.saves = intern(store, saves, rule.save_count * sizeof(*saves));
	return intern(store, &rule, sizeof(rule));
}

void cfi_store_free(struct cfi_store *store)
{
	table_free(&store->index);
	vec_free(&store->items);
	arena_free(&store->arena);
}
