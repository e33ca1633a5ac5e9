#include "analyze/export/value.h"

#include "base/alloc.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
	NUMBER_SIZE = 32,
};

void value_add_real(struct text *out, double value)
{
	char number[NUMBER_SIZE];

	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(number, sizeof(number), "%.*g", digits, value);
		if (strtod(number, NULL) == value)
			break;
	}
	text_add(out, number);
}

/* Never looking like an integer. */
static void add_marked_real(struct text *out, double value)
{
	const size_t start = out->length;

	if (isinf(value))
		text_add(out, value < 0 ? "-9e999" : "9e999"); /* as SQLite writes it in JSON */
	else
		value_add_real(out, value);
	if (!strpbrk(out->chars + start, ".e"))
		text_add(out, ".0");
}

static void add_hex(struct text *out, sqlite3_value *value, text_adder *add_text)
{
	static const char digits[] = "0123456789abcdef";
	const uint8_t *bytes = sqlite3_value_blob(value);
	const int size = sqlite3_value_bytes(value);
	AUTO(text_free) struct text hex = { 0 };

	for (int i = 0; i < size; i++)
		text_add_bytes(&hex, (char[]){ digits[bytes[i] >> 4], digits[bytes[i] & 0xf] }, 2);
	add_text(out, text_chars(&hex), hex.length);
}

void value_add(struct text *out, sqlite3_value *value, text_adder *add_text)
{
	const char *text;

	switch (sqlite3_value_type(value)) {
	case SQLITE_INTEGER:
		text_add_integer(out, sqlite3_value_int64(value));
		break;
	case SQLITE_FLOAT:
		add_marked_real(out, sqlite3_value_double(value));
		break;
	case SQLITE_BLOB:
		add_hex(out, value, add_text);
		break;
	case SQLITE_TEXT:
		text = (const char *)sqlite3_value_text(value);
		add_text(out, text ?: "", (size_t)sqlite3_value_bytes(value));
		break;
	default:
		break;
	}
}

void value_add_printable_but(struct text *out, const char *bytes, size_t size,
			     bool (*is_kept)(uint8_t byte))
{
	size_t done = 0;

	for (size_t i = 0; i < size; i++) {
		if (!is_kept((uint8_t)bytes[i]))
			continue;
		text_add_printable(out, bytes + done, i - done);
		text_add_char(out, bytes[i]);
		done = i + 1;
	}
	text_add_printable(out, bytes + done, size - done);
}
