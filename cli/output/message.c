#include "cli/output/message.h"

#include "base/alloc.h"
#include "base/text.h"
#include "cli/command.h"

#include <unistd.h>

const char *colour_code(FILE *stream, enum colour colour)
{
	static const char *const codes[] = {
		[COLOUR_NONE] = "\033[0m",   [COLOUR_BOLD] = "\033[1m",
		[COLOUR_DIM] = "\033[2m",    [COLOUR_RED] = "\033[1;31m",
		[COLOUR_GREEN] = "\033[32m", [COLOUR_YELLOW] = "\033[1;33m",
	};
	const char *refusal = getenv("NO_COLOR");

	return (refusal && *refusal) || !isatty(fileno(stream)) ? "" : codes[colour];
}

PRINTF_LIKE(3, 0)
static void say_line(const char *label, enum colour colour, const char *format, va_list args)
{
	AUTO_FREE char *message = xvasprintf(format, args);
	AUTO(text_free) struct text line = { 0 };

	if (label)
		text_printf(&line, "pconv: %s%s:%s ", colour_code(stderr, colour), label,
			    colour_code(stderr, COLOUR_NONE));
	text_add_printable(&line, message, strlen(message));
	fprintf(stderr, "%s\n", line.chars);
}

#define SAY_LINE(label, colour)                                                                    \
	do {                                                                                       \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		say_line(label, colour, format, args);                                             \
		va_end(args);                                                                      \
	} while (0)

void say(const char *format, ...)
{
	SAY_LINE(NULL, COLOUR_NONE);
}

void say_note(const char *format, ...)
{
	SAY_LINE("note", COLOUR_BOLD);
}

void say_warning(const char *format, ...)
{
	SAY_LINE("warning", COLOUR_YELLOW);
}

int say_error(const char *format, ...)
{
	SAY_LINE("error", COLOUR_RED);
	return EXIT_CANNOT;
}

int say_failure(const struct error *err)
{
	return say_error("%s", err->message);
}
