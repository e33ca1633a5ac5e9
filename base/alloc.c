#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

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

static void *checked(void *memory)
{
	if (!memory)
		alloc_exhausted();
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, MAX(count, 1), MAX(size, 1)));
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
