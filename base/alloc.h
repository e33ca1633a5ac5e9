/* Allocation that cannot fail: running out of memory ends the process through one handler. */
#pragma once

#include "base/macros.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

/* The handler must not return. Without one, exhaustion aborts. */
void alloc_on_exhaustion(void (*handler)(void));
void alloc_exhausted(void) __attribute__((noreturn));
/* For a library call that fails alike on bad data and for want of memory. Ends that way on the
 * latter. */
#define FAILS_ON_DATA(call_has_failed) (errno = 0, alloc_check_failure(call_has_failed))
bool alloc_check_failure(bool has_failed);

void *xmalloc(size_t size) ALLOCATES;
void *xcalloc(size_t count, size_t size) ALLOCATES;
void *xreallocarray(void *old, size_t count, size_t size) ALLOCATES;
void *xmemdup(const void *bytes, size_t size) ALLOCATES;
char *xstrdup(const char *text) ALLOCATES;
char *xstrndup(const char *text, size_t limit) ALLOCATES;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) ALLOCATES;
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0) ALLOCATES;

static inline void free_at_scope_end(void *variable)
{
	free(*(void **)variable);
}

#define AUTO(release) __attribute__((cleanup(release)))
#define AUTO_FREE AUTO(free_at_scope_end)
