/* What the fuzz targets share. Each file in targets/ is one program: see mk/fuzz.mk. */
#pragma once

#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

/* A target defines this. It aborts on a fault. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

_Noreturn void fuzz_fail(const char *format, ...) PRINTF_LIKE(1, 2);
#define REQUIRE(condition)                                                                         \
	((condition) ? (void)0 : fuzz_fail("%s:%d: %s", __FILE__, __LINE__, #condition))

/* This process's own, under $TMPDIR. It is removed on exit. */
const char *fuzz_directory(void);
/* Writes a file there, making its directories. The path lasts until the next call. */
const char *fuzz_file(const char *name, const void *bytes, size_t size);

/* Reads each byte, so that a sanitizer sees a bad pointer. NULL is allowed. */
void fuzz_touch(const char *string);
