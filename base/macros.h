#pragma once

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
/* gcc drops calls to a function that only prefetches, unless it is inlined first. */
#define PREFETCHES __attribute__((always_inline))
#define BIT(n) (1ULL << (n))
#define KIB(n) ((n)*1024ULL)
#define MIB(n) (KIB(n) * 1024)

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
