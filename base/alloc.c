#include "base/alloc.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_SIZE MIB(2)

static void (*exhaustion_handler)(void);

void alloc_on_exhaustion(void (*handler)(void))
{
	exhaustion_handler = handler;
}

void alloc_exhausted(void)
{
	if (exhaustion_handler)
		exhaustion_handler();
	abort();
}

bool alloc_check_failure(bool has_failed)
{
	if (has_failed && errno == ENOMEM)
		alloc_exhausted();
	return has_failed;
}

static void *checked(void *memory)
{
	if (!memory)
		alloc_exhausted();
	return memory;
}

/* Big arrays are read at random, and would spend more time in TLB misses and faults than in work.
 */
static void *with_huge_pages(void *memory, size_t size)
{
	if (size >= HUGE_PAGE_SIZE) {
		const size_t into_page = (uintptr_t)memory % (size_t)getpagesize();

		madvise((char *)memory - into_page, size + into_page, MADV_HUGEPAGE);
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
	return with_huge_pages(checked(calloc(MAX(count, 1), MAX(size, 1))), count * size);
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return with_huge_pages(checked(reallocarray(old, MAX(count, 1), MAX(size, 1))),
			       count * size);
}

void *xmemdup(const void *bytes, size_t size)
{
	void *copy = xmalloc(size);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t limit)
{
	return checked(strndup(text, limit));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		alloc_exhausted();
	return text;
}

char *xasprintf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return text;
}
