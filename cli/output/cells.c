#include "cli/output/cells.h"

#include "analyze/export/value.h"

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

static void format_latency(char *number, size_t size, double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	while (fabs(ns) >= 1000 && unit + 1 < COUNT_OF(units)) {
		ns /= 1000;
		unit++;
	}
	snprintf(number, size, "%.*f %s", unit ? 2 : 0, ns, units[unit]);
}

static void add_worded_number(struct text *out, sqlite3_value *value,
			      const struct column_style *style)
{
	const double real = sqlite3_value_double(value);
	char number[NUMBER_SIZE];

	if (style->wording == WORD_DURATION)
		snprintf(number, sizeof(number), "%.*f ms", ms_decimals(real), real / ns_per_ms);
	else if (style->wording == WORD_LATENCY)
		format_latency(number, sizeof(number), real);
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
		value_add(out, value, add_printable);
	else if (style->wording == WORD_FLAG)
		text_add(out, sqlite3_value_int64(value) ? "yes" : "");
	else if (style->wording == WORD_BAR)
		add_bar(out, sqlite3_value_double(value));
	else
		add_worded_number(out, value, style);
}
