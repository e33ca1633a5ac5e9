/* The stack machine for DWARF expressions: signal frames, PLT stubs and realigned stacks. */
#include "decode/unwind/cfi_rule.h"

#include <dwarf.h>

#define MAX_DEPTH 32
#define MAX_STEPS (4 * CFI_MAX_OPS)
#define WORD_BITS 64

struct machine {
	const struct cfi_frame *frame;
	const struct cfi_memory *memory;
	uint64_t cfa;
	uint64_t stack[MAX_DEPTH];
	size_t depth, next;
	enum stack_end failure;
};

static uint64_t refuse(struct machine *m, enum stack_end failure)
{
	if (!m->failure)
		m->failure = failure;
	return 0;
}

static void push(struct machine *m, uint64_t value)
{
	if (m->depth == MAX_DEPTH)
		refuse(m, STACK_BAD_FRAME);
	else
		m->stack[m->depth++] = value;
}

static uint64_t pop(struct machine *m)
{
	return m->depth ? m->stack[--m->depth] : refuse(m, STACK_BAD_FRAME);
}

static void pick(struct machine *m, uint64_t index)
{
	push(m, index < m->depth ? m->stack[m->depth - 1 - index] : refuse(m, STACK_BAD_FRAME));
}

/* Moves the top entry down below the next `count` - 1. */
static void rotate(struct machine *m, size_t count)
{
	if (m->depth < count) {
		refuse(m, STACK_BAD_FRAME);
		return;
	}
	uint64_t *lowest = &m->stack[m->depth - count];
	const uint64_t top = lowest[count - 1];

	memmove(lowest + 1, lowest, (count - 1) * sizeof(*lowest));
	*lowest = top;
}

static uint64_t load(struct machine *m, uint64_t address, uint64_t size)
{
	if (size > sizeof(uint64_t))
		return refuse(m, STACK_BAD_FRAME);
	if (!m->memory->size || !cfi_holds(m->memory, address, size))
		return refuse(m, STACK_DUMP_TOO_SMALL);

	const uint8_t *bytes = m->memory->bytes + (address - m->memory->start);

	switch (size) {
	case sizeof(uint8_t):
		return *bytes;
	case sizeof(uint16_t):
		return load_u16(bytes, m->memory->swap);
	case sizeof(uint32_t):
		return load_u32(bytes, m->memory->swap);
	case sizeof(uint64_t):
		return load_u64(bytes, m->memory->swap);
	default:
		return refuse(m, STACK_BAD_FRAME);
	}
}

static uint64_t combine(struct machine *m, uint32_t code)
{
	const uint64_t b = pop(m), a = pop(m);
	const int64_t signed_a = (int64_t)a, signed_b = (int64_t)b;

	switch (code) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_div:
		if (signed_b == -1) /* which could overflow */
			return -a;
		return b ? (uint64_t)(signed_a / signed_b) : refuse(m, STACK_BAD_FRAME);
	case DW_OP_mod:
		return b ? a % b : refuse(m, STACK_BAD_FRAME);
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_shl:
		return b < WORD_BITS ? a << b : 0;
	case DW_OP_shr:
		return b < WORD_BITS ? a >> b : 0;
	case DW_OP_shra:
		return (uint64_t)(signed_a >> MIN(b, WORD_BITS - 1));
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return signed_a < signed_b;
	case DW_OP_le:
		return signed_a <= signed_b;
	case DW_OP_gt:
		return signed_a > signed_b;
	case DW_OP_ge:
		return signed_a >= signed_b;
	default:
		return refuse(m, STACK_BAD_FRAME);
	}
}

/* Runs an operation that leaves one result. */
static uint64_t compute(struct machine *m, const struct cfi_op *op)
{
	uint64_t value = 0;

	switch (op->code) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return op->code - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_consts:
		return op->operand;
	case DW_OP_call_frame_cfa:
		return m->cfa;
	case DW_OP_bregx:
		m->failure = cfi_register(m->frame, op->reg, &value);
		return value + op->operand;
	case DW_OP_deref:
		return load(m, pop(m), sizeof(uint64_t));
	case DW_OP_deref_size:
		return load(m, pop(m), op->operand);
	case DW_OP_plus_uconst:
		return pop(m) + op->operand;
	case DW_OP_abs:
		value = pop(m);
		return (int64_t)value < 0 ? -value : value;
	case DW_OP_neg:
		return -pop(m);
	case DW_OP_not:
		return ~pop(m);
	default:
		return combine(m, op->code);
	}
}

static void execute(struct machine *m, const struct cfi_op *op)
{
	switch (op->code) {
	case DW_OP_nop:
		break;
	case DW_OP_drop:
		pop(m);
		break;
	case DW_OP_dup:
		pick(m, 0);
		break;
	case DW_OP_over:
		pick(m, 1);
		break;
	case DW_OP_pick:
		pick(m, op->operand);
		break;
	case DW_OP_swap:
		rotate(m, 2);
		break;
	case DW_OP_rot:
		rotate(m, 3);
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		if (op->code == DW_OP_skip || pop(m))
			m->next = op->operand;
		break;
	default:
		push(m, compute(m, op));
	}
}

enum stack_end cfi_evaluate(const struct cfi_op *ops, size_t count, const struct cfi_frame *frame,
			    const struct cfi_memory *memory, uint64_t cfa, uint64_t *value)
{
	struct machine m = { .frame = frame, .memory = memory, .cfa = cfa };

	for (unsigned steps = 0; m.next != count && !m.failure; steps++) {
		if (steps == MAX_STEPS || m.next > count)
			return STACK_BAD_FRAME;
		execute(&m, &ops[m.next++]);
	}
	*value = pop(&m);
	return m.failure;
}
