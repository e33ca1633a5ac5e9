/* Lines on standard error. Whatever they quote is made safe for a terminal. */
#pragma once

#include "base/error.h"

#include <stdio.h>

enum colour {
	COLOUR_NONE,
	COLOUR_BOLD,
	COLOUR_DIM,
	COLOUR_RED,
	COLOUR_GREEN,
	COLOUR_YELLOW,
};

/* The escape sequence, or "" off a terminal and under NO_COLOR. COLOUR_NONE resets. */
const char *colour_code(FILE *stream, enum colour colour);

void say(const char *format, ...) PRINTF_LIKE(1, 2);
void say_note(const char *format, ...) PRINTF_LIKE(1, 2);
void say_warning(const char *format, ...) PRINTF_LIKE(1, 2);
/* These two return EXIT_CANNOT. */
int say_error(const char *format, ...) PRINTF_LIKE(1, 2);
int say_failure(const struct error *err);
