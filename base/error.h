/* Errors travel up as finished sentences; only cli/ prints them. */
#pragma once

#include "base/macros.h"

#include <stdbool.h>

struct error {
	char message[2048];
};

void error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds ": " and errno's text. Leaves errno as it was. */
void error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts a context such as a file name, then ": ", before the message. */
void error_add_context(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* For `return fail(err, ...)`. Macros, so that analysers see the false. */
static inline bool error_failed(void)
{
	return false;
}

#define fail(...) (error_set(__VA_ARGS__), error_failed())
#define fail_errno(...) (error_set_errno(__VA_ARGS__), error_failed())
#define fail_in(...) (error_add_context(__VA_ARGS__), error_failed())
