/* What the parsers of text share. Those that take a `char *` change it in place. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdef"
#define BLANKS " \t"

static inline bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline char *skip_blanks(char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

char *trim_end(char *text);
/* Cuts `end` off, if the text has it. */
bool cut_ending(char *text, const char *end);
/* Whether it is not empty, and has only these characters. */
bool is_made_of(const char *text, const char *characters);
/* A whole text such as "12", "12.5" or "12,5", times 10 to the `decimals`, rounded. */
bool parse_decimal(const char *text, unsigned decimals, uint64_t *value);
/* Undoes the \xNN and \\ in which pconv writes names. */
char *unescape(char *name);
