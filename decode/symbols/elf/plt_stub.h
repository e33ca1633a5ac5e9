/* Reads the instructions of a PLT stub, whichever linker wrote them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Code is little-endian on the architectures whose instructions pconv reads. */
#define CODE_IS_SWAPPED (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

#define X86_ENDBR32 "\xf3\x0f\x1e\xfb"

struct code_bytes {
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
};

/*
 * The address of the GOT slot that the stub at the start of `code` jumps through, or 0. `machine`
 * is ELF's. Only i386 needs `got_base`, which its stubs keep in a register.
 */
uint64_t plt_stub_slot(unsigned machine, struct code_bytes code, uint64_t got_base);
/* For the half of a split x86-64 stub that binds it lazily: its relocation's index; or SIZE_MAX. */
size_t plt_lazy_stub_index(struct code_bytes code);
