#include "analyze/export/csv.h"

#include "analyze/export/value.h"
#include "base/alloc.h"

#include <math.h>
#include <string.h>

static void add_field(struct text *out, const char *quote, const char *mark, const char *text)
{
	text_add(out, quote);
	text_add(out, mark);
	for (const char *inner; (inner = strchr(text, '"')); text = inner + 1) {
		text_add_bytes(out, text, (size_t)(inner - text));
		text_add(out, "\"\"");
	}
	text_add(out, text);
	text_add(out, quote);
}

static bool is_line_break_or_tab(uint8_t byte)
{
	return byte == '\n' || byte == '\r' || byte == '\t';
}

/* Some spreadsheets trim a cell before they look at it. */
static bool looks_like_formula(const char *text)
{
	const char first = text[strspn(text, " \n")];

	return first && strchr("=+-@\t\r", first);
}

void csv_add_text(struct text *out, const char *bytes, size_t size)
{
	AUTO(text_free) struct text valid = { 0 };

	value_add_printable_but(&valid, bytes, size, is_line_break_or_tab);
	const char *text = text_chars(&valid);

	/* Empty text is quoted to tell it from NULL; a semicolon splits cells in some locales. */
	add_field(out, !*text || strpbrk(text, "\",;\t\r\n") ? "\"" : "",
		  looks_like_formula(text) ? "'" : "", text);
}

void csv_add_value(struct text *out, sqlite3_value *value)
{
	value_add(out, value, csv_add_text);
}

/* A conversion stores no control characters, but another program may have. */
static void add_exact_text(struct text *out, const char *bytes, size_t size)
{
	const char *const end = bytes + size;

	text_add_char(out, '"');
	for (const char *quote; (quote = memchr(bytes, '"', (size_t)(end - bytes)));
	     bytes = quote + 1) {
		text_add_printable(out, bytes, (size_t)(quote - bytes));
		text_add(out, "\"\"");
	}
	text_add_printable(out, bytes, (size_t)(end - bytes));
	text_add_char(out, '"');
}

void csv_add_exact_value(struct text *out, sqlite3_value *value)
{
	if (sqlite3_value_type(value) != SQLITE_FLOAT)
		value_add(out, value, add_exact_text);
	else if (isinf(sqlite3_value_double(value)))
		text_add(out, sqlite3_value_double(value) < 0 ? "-Inf" : "Inf");
	else
		value_add_real(out, sqlite3_value_double(value));
}
