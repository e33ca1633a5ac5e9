/*
 * Takes a page fault at the first instruction of labs@plt, where no timer can be relied on to land.
 * Build with -fno-builtin, so that labs() stays a call.
 */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define PAGE 4096

/* A page of padding on each side keeps the caller mapped when the stub's page is dropped. */
__asm__(".text\n.skip 4096");

__attribute__((noinline)) static long in_stub(long number)
{
	char *stub;

	__asm__("lea labs@PLT(%%rip), %0" : "=r"(stub));
	madvise(stub - (uintptr_t)stub % PAGE, PAGE, MADV_DONTNEED);
	return labs(number) + 1;
}

__asm__(".text\n.skip 4096");

int main(int argc, char **argv)
{
	return in_stub(argc) == 0 || !argv;
}
