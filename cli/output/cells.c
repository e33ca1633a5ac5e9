#include "cli/output/cells.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

enum {
	NUMBER_SIZE = DBL_MAX_10_EXP + 16, /* the longest that %f gives */
	DIGITS_IN_GROUP = 3,
	FULL_BAR = 30,
	DECIMALS_OF_NS = 6,
};

static const double ns_per_ms = 1e6;

/* The fewest digits that read back as the same number, and never looking like an integer. */
static void add_real(struct text *out, double real)
{
	char number[NUMBER_SIZE];

	if (isinf(real)) {
		text_add(out, real < 0 ? "-9e999" : "9e999"); /* as SQLite writes it in JSON */
		return;
	}
	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(number, sizeof(number), "%.*g", digits, real);
		if (strtod(number, NULL) == real)
			break;
	}
	text_printf(out, "%s%s", number, strpbrk(number, ".e") ? "" : ".0");
}

static void add_hex(struct text *out, sqlite3_value *value)
{
	static const char digits[] = "0123456789abcdef";
	const uint8_t *bytes = sqlite3_value_blob(value);
	const int size = sqlite3_value_bytes(value);

	for (int i = 0; i < size; i++)
		text_add_bytes(out, (char[]){ digits[bytes[i] >> 4], digits[bytes[i] & 0xf] }, 2);
}

typedef void text_adder(struct text *out, const char *bytes, size_t size);

static void add_value(struct text *out, sqlite3_value *value, text_adder *add_text)
{
	AUTO(text_free) struct text hex = { 0 };
	const char *text;

	switch (sqlite3_value_type(value)) {
	case SQLITE_INTEGER:
		text_printf(out, "%lld", sqlite3_value_int64(value));
		break;
	case SQLITE_FLOAT:
		add_real(out, sqlite3_value_double(value));
		break;
	case SQLITE_BLOB:
		add_hex(&hex, value);
		add_text(out, text_chars(&hex), hex.length);
		break;
	case SQLITE_TEXT:
		text = (const char *)sqlite3_value_text(value);
		add_text(out, text, (size_t)sqlite3_value_bytes(value));
		break;
	default:
		break;
	}
}

/* As text_add_printable(), but the ASCII controls that `is_kept` picks stay as they are. */
static void add_printable_but(struct text *out, const char *bytes, size_t size,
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

static bool is_control(uint8_t byte)
{
	return iscntrl(byte);
}

void cell_add_json_text(struct text *out, const char *bytes, size_t size)
{
	AUTO(text_free) struct text valid = { 0 };
	size_t done = 0;

	add_printable_but(&valid, bytes, size, is_control);
	text_add_char(out, '"');
	for (size_t i = 0; i < valid.length; i++) {
		const uint8_t byte = (uint8_t)valid.chars[i];

		if (byte != '"' && byte != '\\' && !is_control(byte))
			continue;
		text_add_bytes(out, valid.chars + done, i - done);
		text_printf(out, is_control(byte) ? "\\u%04x" : "\\%c", byte);
		done = i + 1;
	}
	text_add(out, text_chars(&valid) + done);
	text_add_char(out, '"');
}

void cell_add_json(struct text *out, sqlite3_value *value)
{
	if (sqlite3_value_type(value) == SQLITE_NULL)
		text_add(out, "null");
	else
		add_value(out, value, cell_add_json_text);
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

void cell_add_csv_text(struct text *out, const char *bytes, size_t size)
{
	AUTO(text_free) struct text valid = { 0 };

	add_printable_but(&valid, bytes, size, is_line_break_or_tab);
	const char *text = text_chars(&valid);
	/* Empty text is quoted to tell it from NULL; a semicolon splits cells in some locales. */
	const char *quote = !*text || strpbrk(text, "\",;\t\r\n") ? "\"" : "";

	text_add(out, quote);
	if (looks_like_formula(text))
		text_add_char(out, '\'');
	for (const char *inner; (inner = strchr(text, '"')); text = inner + 1) {
		text_add_bytes(out, text, (size_t)(inner - text));
		text_add(out, "\"\"");
	}
	text_add(out, text);
	text_add(out, quote);
}

void cell_add_csv(struct text *out, sqlite3_value *value)
{
	add_value(out, value, cell_add_csv_text);
}

static void add_grouped(struct text *out, const char *number)
{
	const size_t sign = strspn(number, "+-"), digits = strspn(number + sign, "0123456789");

	text_add_bytes(out, number, sign);
	for (size_t i = 0; i < digits; i++) {
		if (i && (digits - i) % DIGITS_IN_GROUP == 0)
			text_add_char(out, ',');
		text_add_char(out, number[sign + i]);
	}
	text_add(out, number + sign + digits);
}

/* Two, or as many as keep a short time from reading as none. */
static int ms_decimals(double ns)
{
	return ns != 0 && fabs(ns) < HUNDREDTH_MS ? DECIMALS_OF_NS : 2;
}

static void add_worded_number(struct text *out, sqlite3_value *value,
			      const struct column_style *style)
{
	const double real = sqlite3_value_double(value);
	char number[NUMBER_SIZE];

	if (style->wording == WORD_DURATION)
		snprintf(number, sizeof(number), "%.*f ms", ms_decimals(real), real / ns_per_ms);
	else if (style->wording == WORD_PERCENT)
		snprintf(number, sizeof(number), "%.1f%%", real);
	else if (style->wording == WORD_RATIO && real != 0 && fabs(real) < 0.1)
		snprintf(number, sizeof(number), "%#.3g", real);
	else if (style->wording == WORD_RATIO)
		snprintf(number, sizeof(number), "%.3f", real);
	else if (sqlite3_value_type(value) == SQLITE_INTEGER)
		snprintf(number, sizeof(number), "%lld", sqlite3_value_int64(value));
	else
		snprintf(number, sizeof(number), "%.0f", real);
	if (style->is_change && real > 0)
		text_add_char(out, '+');
	add_grouped(out, number);
}

static void add_bar(struct text *out, double percent)
{
	for (int i = 0; i < FULL_BAR && i * 100.0 < percent * FULL_BAR; i++)
		text_add_char(out, '#');
}

static void add_printable(struct text *out, const char *bytes, size_t size)
{
	text_add_printable(out, bytes, size);
}

void cell_add_worded(struct text *out, sqlite3_value *value, const struct column_style *style)
{
	const int type = sqlite3_value_type(value);

	if (style->wording < WORD_COUNT || (type != SQLITE_INTEGER && type != SQLITE_FLOAT))
		add_value(out, value, add_printable);
	else if (style->wording == WORD_FLAG)
		text_add(out, sqlite3_value_int64(value) ? "yes" : "");
	else if (style->wording == WORD_BAR)
		add_bar(out, sqlite3_value_double(value));
	else
		add_worded_number(out, value, style);
}
