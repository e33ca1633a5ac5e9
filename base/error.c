#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void add_cause(struct error *err, const char *cause)
{
	const size_t used = strlen(err->message);
	const int room = (int)(sizeof(err->message) - used);

	if (room > 3)
		snprintf(err->message + used, (size_t)room, ": %.*s", room - 3, cause);
}

void error_set(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
}

void error_set_errno(struct error *err, const char *format, ...)
{
	const int number = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	add_cause(err, strerror(number));
	errno = number;
}

void error_add_context(struct error *err, const char *format, ...)
{
	const struct error cause = *err;
	va_list args;

	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	add_cause(err, cause.message);
}
