#include "tests/support/test.h"

#include "decode/unwind/arch.h"

#include <dwarf.h>

enum {
	RBX = 3,
	RBP = 6,
	RSP = 7,
	RIP = 16,
	STACK_START = 0x7000
};

#define OP(name, ...) ((struct cfi_op){ .code = DW_OP_##name, __VA_ARGS__ })
#define NUMBER(value) OP(consts, .operand = (uint64_t)(value))
#define OPS(...) (struct cfi_op[]){ __VA_ARGS__ }, COUNT_OF(((struct cfi_op[]){ __VA_ARGS__ }))

static const uint64_t words[] = { 0x1111, 0x2222, 0x3333, 0x4444 };
static const struct cfi_memory memory = { (const uint8_t *)words, STACK_START, sizeof(words),
					  false };

static struct cfi_frame leaf_at(uint64_t pc)
{
	return (struct cfi_frame){ .registers = { [RBP] = 0x7010, [RSP] = STACK_START, [RIP] = pc },
				   .known = BIT(RBP) | BIT(RSP) | BIT(RIP),
				   .sp = RSP,
				   .pc = RIP,
				   .is_exact = true };
}

static uint64_t value_at(uint64_t pc, const struct cfi_op *ops, size_t count)
{
	const struct cfi_frame frame = leaf_at(pc);
	uint64_t value;

	assert_int_equal(cfi_evaluate(ops, count, &frame, &memory, 0, &value), STACK_WHOLE);
	return value;
}

static enum stack_end failure_of(const struct cfi_op *ops, size_t count)
{
	const struct cfi_frame frame = leaf_at(0);
	uint64_t value;

	return cfi_evaluate(ops, count, &frame, &memory, 0, &value);
}

TEST(the_linkers_stub_expression_counts_the_push)
{
	for (uint64_t pc = 0x1030; pc < 0x1040; pc++)
		assert_int_equal(value_at(pc, OPS(OP(bregx, .reg = RSP, .operand = 8),
						  OP(bregx, .reg = RIP), OP(lit15), OP(and),
						  OP(lit11), OP(ge), OP(lit3), OP(shl), OP(plus))),
				 STACK_START + (pc < 0x103b ? 8 : 16));
}

TEST(operations_follow_the_standard)
{
	assert_int_equal(value_at(0, OPS(OP(lit7), OP(lit2), OP(minus))), 5);
	assert_int_equal(value_at(0, OPS(OP(lit7), OP(lit2), OP(swap), OP(minus))), -5);
	assert_int_equal(value_at(0, OPS(OP(lit1), OP(lit2), OP(lit3), OP(rot))), 2);
	assert_int_equal(
		value_at(0, OPS(OP(lit1), OP(lit2), OP(lit3), OP(rot), OP(pick, .operand = 2))), 3);
	assert_int_equal(value_at(0, OPS(NUMBER(-7), OP(lit2), OP(div))), -3);
	assert_int_equal(value_at(0, OPS(NUMBER(INT64_MIN), NUMBER(-1), OP(div))), INT64_MIN);
	assert_int_equal(value_at(0, OPS(NUMBER(-8), NUMBER(200), OP(shra))), -1);
	assert_int_equal(value_at(0, OPS(NUMBER(-1), OP(lit0), OP(lt))), 1);
	assert_int_equal(value_at(0, OPS(OP(bregx, .reg = RBP, .operand = 8), OP(deref))), 0x4444);
	assert_int_equal(value_at(0, OPS(OP(lit4), OP(lit1), OP(bra, .operand = 4), OP(neg))), 4);
	assert_int_equal(value_at(0, OPS(OP(lit4), OP(lit0), OP(bra, .operand = 4), OP(neg))), -4);
}

TEST(a_failed_expression_says_why)
{
	assert_int_equal(failure_of(OPS(OP(skip, .operand = 0))), STACK_BAD_FRAME);
	assert_int_equal(failure_of(OPS(OP(lit0), OP(skip, .operand = 0))), STACK_BAD_FRAME);
	assert_int_equal(failure_of(OPS(OP(lit1), OP(lit0), OP(mod))), STACK_BAD_FRAME);
	assert_int_equal(failure_of(OPS(OP(lit1), OP(plus))), STACK_BAD_FRAME);
	assert_int_equal(failure_of(OPS(OP(bregx, .reg = RBX))), STACK_NO_REGISTERS);
	assert_int_equal(failure_of(OPS(OP(bregx, .reg = RSP, .operand = 25), OP(deref))),
			 STACK_DUMP_TOO_SMALL);
}

TEST(a_register_popped_in_an_epilogue_keeps_its_value)
{
	const struct cfi_value saves[] = { UNWIND_SAVED(RBP, -16), UNWIND_SAVED(RIP, -8) };
	const struct cfi_rule rule = { UNWIND_CFA(RSP, 8), UNWIND_SAVES(saves),
				       .return_register = RIP };
	struct cfi_frame frame = leaf_at(1);

	assert_int_equal(cfi_step(&rule, &memory, &frame), STACK_WHOLE);
	assert_int_equal(frame.registers[RIP], 0x1111);
	assert_int_equal(cfi_step(unwind_x86_64.frame_pointer_rule, &memory, &frame), STACK_WHOLE);
	assert_int_equal(frame.registers[RIP], 0x4444);
}

TEST(a_rule_that_stands_still_is_refused)
{
	const struct cfi_value saves[] = { UNWIND_SAVED(RIP, 0) };
	const struct cfi_rule same_stack = { UNWIND_CFA(RSP, 0), UNWIND_SAVES(saves),
					     .return_register = RIP };
	const struct cfi_rule same_address = { UNWIND_CFA(RSP, 8), .return_register = RIP };
	struct cfi_frame frame = leaf_at(1);

	assert_int_equal(cfi_step(&same_stack, &memory, &frame), STACK_WHOLE);
	assert_int_equal(cfi_step(&same_stack, &memory, &frame), STACK_BAD_FRAME);
	frame = leaf_at(1);
	assert_int_equal(cfi_step(&same_address, &memory, &frame), STACK_BAD_FRAME);
}

static int32_t stub_frame_size(uint8_t opcode, uint64_t offset)
{
	const struct cfi_code code = { { opcode },	1,
				       offset,		.is_in_section = true,
				       .is_stub = true, .has_lazy_part = true };

	return unwind_x86_64.infer_rule(&code, true)->cfa.offset;
}

TEST(stubs_without_rules_count_their_pushes)
{
	assert_int_equal(stub_frame_size(0xff, 16), 8);
	assert_int_equal(stub_frame_size(0x68, 22), 8);
	assert_int_equal(stub_frame_size(0xe9, 27), 16);
	assert_int_equal(stub_frame_size(0xff, 0), 16);
	assert_int_equal(stub_frame_size(0xff, 6), 24);
}

static struct cfi_value random_value(uint64_t *seed, const struct cfi_op *ops, size_t op_count)
{
	return (struct cfi_value){ .source = (uint8_t)random_below(seed, CFI_EXPRESSION + 1),
				   .target = (uint8_t)(RBP + random_below(seed, 12)),
				   .base = (uint8_t)(RBP + random_below(seed, 3) * 14),
				   .op_count = (uint8_t)random_below(seed, op_count + 1),
				   .offset = (int32_t)random_below(seed, 6) * 8 - 24,
				   .ops = ops };
}

TEST(no_rule_moves_down_the_stack)
{
	size_t steps = 0;

	for (uint64_t round = 0, seed = 3; round < 100000; round++) {
		struct cfi_op ops[6];
		struct cfi_value saves[4];
		struct cfi_frame frame = leaf_at(1);

		for (size_t i = 0; i < COUNT_OF(ops); i++)
			ops[i] = (struct cfi_op){ random_next(&seed) >> random_below(&seed, 64),
						  (uint32_t)random_below(&seed, DW_OP_lit2),
						  (uint32_t)random_below(&seed, 40) };
		for (size_t i = 0; i < COUNT_OF(saves); i++)
			saves[i] = random_value(&seed, ops, COUNT_OF(ops));

		const struct cfi_rule rule = { random_value(&seed, ops, COUNT_OF(ops)),
					       UNWIND_SAVES(saves), .return_register = RIP };

		if (cfi_step(&rule, &memory, &frame) == STACK_WHOLE) {
			assert_true(frame.registers[RSP] >= STACK_START);
			steps++;
		}
	}
	assert_true(steps > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_linkers_stub_expression_counts_the_push),
		cmocka_unit_test(operations_follow_the_standard),
		cmocka_unit_test(a_failed_expression_says_why),
		cmocka_unit_test(a_register_popped_in_an_epilogue_keeps_its_value),
		cmocka_unit_test(a_rule_that_stands_still_is_refused),
		cmocka_unit_test(stubs_without_rules_count_their_pushes),
		cmocka_unit_test(no_rule_moves_down_the_stack),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
