#include "decode/symbols/elf/plt_stub.h"

#include "base/cursor.h"

#include <elf.h>

#define X86_ENDBR64 "\xf3\x0f\x1e\xfa"
#define X86_BND "\xf2"
#define X86_PUSH "\x68"
#define X86_SET_R11D "\x41\xbb"
#define X86_SET_ECX "\xb9"
#define X86_JUMP_THROUGH "\xff\x25"	/* relative to the next instruction, but for i386 */
#define X86_JUMP_THROUGH_EBX "\xff\xa3" /* in position-independent i386 code */
#define X86_LOAD_R11 "\x4c\x8b\x1d"	/* for a retpoline to jump to */

#define AARCH64_BTI_C 0xd503245fU
#define AARCH64_ADRP_X16 0x90000010U
#define AARCH64_ADRP_MASK 0x9f00001fU
#define AARCH64_LOAD_X17 0xf9400211U /* ldr x17, [x16, #N] */
#define AARCH64_LOAD_MASK 0xffc003ffU
#define AARCH64_PAGE 4096

static bool take(struct cursor *c, const char *bytes)
{
	const size_t size = strlen(bytes);

	return c->left >= size && memcmp(c->at, bytes, size) == 0 && cursor_bytes(c, size);
}

static uint64_t x86_64_slot(struct cursor *c, uint64_t end)
{
	take(c, X86_ENDBR64);
	if (take(c, X86_SET_R11D)) /* mold passes the stub's index so */
		cursor_u32(c);
	take(c, X86_BND);
	if (!take(c, X86_JUMP_THROUGH) && !take(c, X86_LOAD_R11))
		return 0;
	const int32_t distance = (int32_t)cursor_u32(c);

	return end - c->left + (uint64_t)distance;
}

static uint64_t i386_slot(struct cursor *c, uint64_t got_base)
{
	take(c, X86_ENDBR32);
	if (take(c, X86_SET_ECX))
		cursor_u32(c);
	if (take(c, X86_JUMP_THROUGH))
		return cursor_u32(c);
	return take(c, X86_JUMP_THROUGH_EBX) ? (uint32_t)(got_base + cursor_u32(c)) : 0;
}

static uint64_t aarch64_slot(struct cursor *c, uint64_t end)
{
	uint32_t adrp = cursor_u32(c);

	if (adrp == AARCH64_BTI_C)
		adrp = cursor_u32(c);
	const uint64_t page = (end - c->left - sizeof(adrp)) / AARCH64_PAGE;
	const uint32_t load = cursor_u32(c);

	if ((adrp & AARCH64_ADRP_MASK) != AARCH64_ADRP_X16 ||
	    (load & AARCH64_LOAD_MASK) != AARCH64_LOAD_X17)
		return 0;
	/* The distance in pages is in bits 5 to 23, which are signed, and then bits 29 and 30. */
	const int32_t pages = ((int32_t)(adrp << 8) >> 13) * 4 + (int32_t)(adrp >> 29 & 3);

	return (page + (uint64_t)pages) * AARCH64_PAGE + (load >> 10 & 0xfff) * sizeof(uint64_t);
}

uint64_t plt_stub_slot(unsigned machine, struct code_bytes code, uint64_t got_base)
{
	struct cursor c = cursor_over(code.bytes, code.size, CODE_IS_SWAPPED);
	uint64_t slot = 0;

	if (machine == EM_X86_64)
		slot = x86_64_slot(&c, code.address + code.size);
	else if (machine == EM_386)
		slot = i386_slot(&c, got_base);
	else if (machine == EM_AARCH64)
		slot = aarch64_slot(&c, code.address + code.size);
	return c.overrun ? 0 : slot;
}

size_t plt_lazy_stub_index(struct code_bytes code)
{
	struct cursor c = cursor_over(code.bytes, code.size, CODE_IS_SWAPPED);

	take(&c, X86_ENDBR64);
	return take(&c, X86_PUSH) && c.left >= sizeof(uint32_t) ? cursor_u32(&c) : SIZE_MAX;
}
