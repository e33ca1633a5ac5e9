#include "record/number_set.h"

#include <ctype.h>

enum {
	LONGEST_RANGE = 1 << 14,
};

static size_t position_of(const struct number_set *set, int32_t number)
{
	size_t low = 0, high = set->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (set->items[middle] < number)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool number_set_has(const struct number_set *set, int32_t number)
{
	const size_t at = position_of(set, number);

	return at < set->count && set->items[at] == number;
}

void number_set_add(struct number_set *set, int32_t number)
{
	if (number_set_has(set, number))
		return;

	const size_t at = position_of(set, number);

	vec_reserve(set, set->count + 1);
	memmove(set->items + at + 1, set->items + at, (set->count++ - at) * sizeof(*set->items));
	set->items[at] = number;
}

static bool take_number(const char **text, int64_t *number)
{
	char *end;

	if (!isdigit((uint8_t)(*text)[0]))
		return false;
	*number = strtoll(*text, &end, 10);
	*text = end;
	return *number <= INT32_MAX;
}

bool number_set_parse(struct number_set *set, const char *text)
{
	/* Blanks separate too, as in the output of pidof and pgrep. */
	static const char separators[] = ", \t\r\n";

	for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
		int64_t first, last;

		if (!take_number(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_number(&text, &last) || last < first ||
			    last - first > LONGEST_RANGE)
				return false;
		}
		for (int64_t number = first; number <= last; number++)
			number_set_add(set, number);
	}
	return true;
}

void number_set_free(struct number_set *set)
{
	vec_free(set);
}
