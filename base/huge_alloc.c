#include "base/huge_alloc.h"

#include "base/macros.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE MIB(2)

void *huge_alloc(size_t size)
{
	void *memory;

	if (size < HUGE_PAGE)
		return malloc(size + 1);
	errno = posix_memalign(&memory, HUGE_PAGE, size);
	if (errno)
		return NULL;
	madvise(memory, size - size % HUGE_PAGE, MADV_HUGEPAGE);
	return memory;
}
