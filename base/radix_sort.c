#include "base/radix_sort.h"

#include "base/cursor.h"

#include <limits.h>

enum {
	DIGIT_VALUES = 1 << CHAR_BIT,
};

static uint8_t digit_of(const uint8_t *item, unsigned shift)
{
	return (uint8_t)(load_u64(item, false) >> shift);
}

static void sort_by_digit(uint8_t *to, const uint8_t *from, size_t count, size_t item_size,
			  unsigned shift)
{
	size_t next[DIGIT_VALUES + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		next[digit_of(from + i * item_size, shift) + 1]++;
	for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
		next[digit] += next[digit - 1];
	for (const uint8_t *item = from; item < from + count * item_size; item += item_size)
		memcpy(to + next[digit_of(item, shift)]++ * item_size, item, item_size);
}

void radix_sort(void *items, size_t count, size_t item_size)
{
	uint64_t varying = 0, previous = 0;
	bool is_sorted = true;

	for (size_t i = 0; i < count; i++) {
		const uint64_t key = load_u64((const uint8_t *)items + i * item_size, false);

		varying |= key ^ load_u64(items, false);
		is_sorted &= previous <= key;
		previous = key;
	}
	if (is_sorted)
		return;
	AUTO_FREE uint8_t *spare = xreallocarray(NULL, count, item_size);
	uint8_t *from = items;

	for (unsigned shift = 0; varying; shift += CHAR_BIT, varying >>= CHAR_BIT) {
		uint8_t *to = from == spare ? items : spare;

		if (varying % DIGIT_VALUES) {
			sort_by_digit(to, from, count, item_size, shift);
			from = to;
		}
	}
	if (from == spare)
		memcpy(items, spare, count * item_size);
}
