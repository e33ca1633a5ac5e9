#include "formats/text/words.h"

#include <stdlib.h>

char *trim_end(char *text)
{
	char *end = text + strlen(text);

	while (end > text && (is_blank(end[-1]) || end[-1] == '\r'))
		end--;
	*end = 0;
	return text;
}

bool cut_ending(char *text, const char *end)
{
	const size_t length = strlen(text), end_length = strlen(end);

	if (length < end_length || strcmp(text + length - end_length, end) != 0)
		return false;
	text[length - end_length] = 0;
	return true;
}

bool is_made_of(const char *text, const char *characters)
{
	return *text && !text[strspn(text, characters)];
}

static bool add_digit(uint64_t *value, char digit)
{
	return !__builtin_mul_overflow(*value, 10, value) &&
	       !__builtin_add_overflow(*value, digit - '0', value);
}

bool parse_decimal(const char *text, unsigned decimals, uint64_t *value)
{
	const size_t whole = strspn(text, DIGITS);
	const char *fraction = text + whole + (text[whole] == '.' || text[whole] == ',');

	*value = 0;
	if (!whole || (text[whole] && !is_made_of(fraction, DIGITS)))
		return false;
	for (size_t i = 0; i < whole; i++)
		if (!add_digit(value, text[i]))
			return false;
	while (decimals--)
		if (!add_digit(value, *(*fraction ? fraction++ : "0")))
			return false;
	return !__builtin_add_overflow(*value, *fraction >= '5', value);
}

char *unescape(char *name)
{
	char *to = strchr(name, '\\');

	for (const char *from = to; from && (*to = *from++); to++) {
		if (*to != '\\')
			continue;
		if (*from == '\\') {
			from++;
		} else if (*from == 'x' && strspn(from + 1, HEX_DIGITS) >= 2 &&
			   !starts_with(from, "x00")) {
			*to = (char)strtol((const char[]){ from[1], from[2], 0 }, NULL, 16);
			from += strlen("xNN");
		}
	}
	return name;
}
