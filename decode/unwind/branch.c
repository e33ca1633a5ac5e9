#include "decode/unwind/branch.h"

#include "base/cursor.h"

#include <elf.h>

enum {
	X86_CALL = 0xe8,
	X86_JUMP = 0xe9,
	X86_SHORT_JUMP = 0xeb,
	X86_SHORT_CONDITIONAL = 0x70, /* with the condition in the low four bits */
	X86_ESCAPE = 0x0f,
	X86_CONDITIONAL = 0x80, /* likewise, after the escape */
	X86_INDIRECT = 0xff,
	X86_INDIRECT_CALL = 2, /* in the middle bits of the operand byte */
	X86_INDIRECT_JUMP = 4,
	X86_HAS_INDEX = 4, /* in its low bits */
	X86_NO_BASE = 5,
	X86_DIRECT_CALL_SIZE = 5,
	X86_HLT = 0xf4,
	X86_INT3 = 0xcc,
	X86_UD2 = 0x0b, /* after the escape */
};

#define AARCH64_BRANCH 0x14000000U /* b, or bl with the top bit */
#define AARCH64_BRANCH_MASK 0x7c000000U
#define AARCH64_COMPUTED 0xd61f0000U /* br, blr and their authenticating forms */
#define AARCH64_COMPUTED_MASK 0xfedff000U
#define AARCH64_COMPUTED_LINKS BIT(21)
#define AARCH64_BRK 0xd4200000U
#define AARCH64_BRK_MASK 0xffe0001fU

static struct branch x86_indirect(struct cursor *c, uint64_t end)
{
	const uint8_t operand = cursor_u8(c);
	const unsigned mode = operand >> 6, operation = operand >> 3 & 7;
	struct branch branch = { .size = 1, .is_call = operation == X86_INDIRECT_CALL };
	unsigned base = operand & 7;

	if (!branch.is_call && operation != X86_INDIRECT_JUMP)
		return (struct branch){ 0 };
	if (mode == 0 && base == X86_NO_BASE) {
		const int32_t distance = (int32_t)cursor_u32(c);

		branch.slot = end - c->left + (uint64_t)distance;
	} else if (mode != 3) {
		if (base == X86_HAS_INDEX)
			base = cursor_u8(c) & 7;
		cursor_bytes(c, mode == 1 ? 1 : (mode || base == X86_NO_BASE) * sizeof(uint32_t));
	}
	return branch;
}

static struct branch x86_branch(struct cursor *c, uint64_t end)
{
	const uint8_t opcode = cursor_u8(c);
	int32_t distance;

	if (opcode == X86_INDIRECT)
		return x86_indirect(c, end);
	if (opcode == X86_SHORT_JUMP || (opcode & ~0xf) == X86_SHORT_CONDITIONAL)
		distance = (cursor_u8(c) ^ 0x80) - 0x80;
	else if (opcode == X86_CALL || opcode == X86_JUMP ||
		 (opcode == X86_ESCAPE && (cursor_u8(c) & ~0xf) == X86_CONDITIONAL))
		distance = (int32_t)cursor_u32(c);
	else
		return (struct branch){ 0 };
	return (struct branch){ 1, opcode == X86_CALL,
				.target = end - c->left + (uint64_t)distance };
}

static struct branch aarch64_branch(struct cursor *c, uint64_t address)
{
	const uint32_t word = cursor_u32(c);

	if ((word & AARCH64_BRANCH_MASK) == AARCH64_BRANCH)
		return (struct branch){ 1, word >> 31,
					.target = address + (uint64_t)((int32_t)(word << 6) >> 4) };
	return (struct branch){ (word & AARCH64_COMPUTED_MASK) == AARCH64_COMPUTED,
				.is_call = word & AARCH64_COMPUTED_LINKS };
}

struct branch branch_at(unsigned machine, struct code_bytes code)
{
	struct cursor c = cursor_over(code.bytes, code.size, CODE_IS_SWAPPED);
	struct branch branch = machine == EM_X86_64 ? x86_branch(&c, code.address + code.size)
						    : aarch64_branch(&c, code.address);

	if (!branch.size || c.overrun)
		return (struct branch){ 0 };
	branch.size = (uint8_t)(code.size - c.left);
	return branch;
}

static struct branch call_of_size(unsigned machine, struct code_bytes code, size_t size)
{
	if (size > code.size)
		return (struct branch){ 0 };
	const size_t skipped = code.size - size;
	const struct branch branch = branch_at(
		machine, (struct code_bytes){ code.bytes + skipped, size, code.address + skipped });

	return branch.is_call && branch.size == size ? branch : (struct branch){ 0 };
}

struct branch branch_call_before(unsigned machine, struct code_bytes code)
{
	if (machine != EM_X86_64)
		return call_of_size(machine, code, sizeof(uint32_t));
	struct branch call = call_of_size(machine, code, X86_DIRECT_CALL_SIZE);

	for (size_t size = LONGEST_BRANCH; !call.size && size; size--)
		call = call_of_size(machine, code, size);
	return call;
}

bool branch_is_trap(unsigned machine, struct code_bytes code)
{
	struct cursor c = cursor_over(code.bytes, code.size, CODE_IS_SWAPPED);

	if (machine != EM_X86_64)
		return (cursor_u32(&c) & AARCH64_BRK_MASK) == AARCH64_BRK;
	const uint8_t opcode = cursor_u8(&c);

	return opcode == X86_HLT || opcode == X86_INT3 ||
	       (opcode == X86_ESCAPE && cursor_u8(&c) == X86_UD2);
}
