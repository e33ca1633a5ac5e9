#include "decode/unwind/cfi_rule.h"

static inline enum stack_end fetch(const struct cfi_value *how, const struct cfi_frame *frame,
				   const struct cfi_memory *memory, uint64_t cfa, uint64_t *value)
{
	uint64_t found = cfa;
	enum stack_end failure = STACK_WHOLE;

	if (how->source == CFI_REGISTER)
		failure = cfi_register(frame, how->base, &found);
	else if (how->source != CFI_AT_CFA)
		failure = cfi_evaluate(how->ops, how->op_count, frame, memory, cfa, &found);
	if (failure)
		return failure;
	found += (uint64_t)(int64_t)how->offset;
	if (how->source == CFI_REGISTER || how->source == CFI_EXPRESSION) {
		*value = found;
		return STACK_WHOLE;
	}
	if (cfi_read(memory, found, value))
		return STACK_WHOLE;
	/*
	 * Compilers do not describe an epilogue's pops. A slot just below the stack pointer was
	 * not copied, but its register has been restored from it.
	 */
	if (frame->is_exact && how->target != frame->pc &&
	    memory->start - found <= CFI_REGISTERS * sizeof(uint64_t))
		return cfi_register(frame, how->target, value);
	return STACK_DUMP_TOO_SMALL;
}

/* The usual frame: each register comes straight from a slot in the copy. 0 for any other. */
static uint64_t restore_from_slots(const struct cfi_rule *rule, const struct cfi_memory *memory,
				   uint64_t cfa, struct cfi_frame *frame)
{
	uint64_t restored = 0;

	if (!rule->has_only_slots)
		return 0;
	for (size_t i = 0; i < rule->save_count; i++) {
		const struct cfi_value *save = &rule->saves[i];

		if (!cfi_read(memory, cfa + (uint64_t)(int64_t)save->offset,
			      &frame->registers[save->target]))
			return 0;
		restored |= BIT(save->target);
	}
	frame->registers[frame->sp] = cfa;
	frame->known |= restored | BIT(frame->sp);
	return restored;
}

/* Gives the set of registers that the rule speaks of. */
static uint64_t restore_registers(const struct cfi_rule *rule, const struct cfi_memory *memory,
				  uint64_t cfa, struct cfi_frame *frame)
{
	const size_t count = MIN(rule->save_count, CFI_REGISTERS);
	uint64_t values[CFI_REGISTERS], spoken_of = 0;
	enum stack_end failures[CFI_REGISTERS];

	/* Every value is in terms of the callee's registers, so none may be set yet. */
	for (size_t i = 0; i < count; i++) {
		values[i] = 0;
		failures[i] = fetch(&rule->saves[i], frame, memory, cfa, &values[i]);
	}
	frame->registers[frame->sp] = cfa;
	frame->known |= BIT(frame->sp);
	for (size_t i = 0; i < count; i++) {
		const unsigned target = rule->saves[i].target;

		spoken_of |= BIT(target);
		frame->registers[target] = values[i];
		frame->known |= BIT(target);
		if (UNLIKELY(failures[i])) {
			frame->known &= ~BIT(target);
			frame->cut_off &= ~BIT(target);
			frame->cut_off |= failures[i] == STACK_DUMP_TOO_SMALL ? BIT(target) : 0;
		}
	}
	return spoken_of;
}

enum stack_end cfi_step(const struct cfi_rule *rule, const struct cfi_memory *memory,
			struct cfi_frame *frame)
{
	const uint64_t callee_sp = frame->registers[frame->sp];
	uint64_t cfa = 0;
	enum stack_end failure = fetch(&rule->cfa, frame, memory, 0, &cfa);

	if (failure)
		return failure;

	const uint64_t restored = restore_from_slots(rule, memory, cfa, frame)
					  ?: restore_registers(rule, memory, cfa, frame);
	const uint64_t sp = frame->registers[frame->sp];

	failure = cfi_register(frame, rule->return_register, &frame->registers[frame->pc]);
	if (failure)
		return failure;
	/* A link register holds the return address only until the function makes a call. */
	if (!(restored & BIT(rule->return_register)) &&
	    (!frame->is_exact || rule->return_register == frame->pc))
		return STACK_BAD_FRAME;
	/* Callers lie higher up, unless a signal handler has a stack of its own. */
	if (!rule->is_signal && (sp < callee_sp || (sp == callee_sp && !frame->is_exact)))
		return STACK_BAD_FRAME;
	frame->known |= BIT(frame->pc);
	frame->is_exact = rule->is_signal;
	return STACK_WHOLE;
}
