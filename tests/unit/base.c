#include "tests/support/test.h"

#include "base/cursor.h"
#include "base/pair_table.h"
#include "base/table.h"
#include "base/text.h"

#include <stdlib.h>

TEST(table_agrees_with_an_array)
{
	enum {
		KEYS = 700
	};
	uint32_t model[KEYS] = { 0 };
	struct table table = { 0 };
	uint64_t seed = 1;

	for (int step = 0; step < 100000; step++) {
		const uint64_t k = random_below(&seed, KEYS), probe = random_below(&seed, KEYS);

		model[k] = random_below(&seed, 3) ? (uint32_t)step + 1 : 0;
		if (model[k])
			table_put(&table, KEY(k / 7, k % 7), model[k]);
		else
			table_remove(&table, KEY(k / 7, k % 7));
		assert_int_equal(table_get(&table, KEY(probe / 7, probe % 7)), model[probe]);
	}
	table_free(&table);
	assert_int_equal(table_get(&table, KEY(0, 0)), 0);
}

TEST(pair_table_agrees_with_an_array)
{
	enum {
		OWNERS = 300,
		KEYS = 4,
	};
	uint32_t model[OWNERS][KEYS] = { 0 };
	struct pair_table table = { 0 };
	uint64_t seed = 3;

	for (uint32_t step = 1; step < 3000; step++) {
		const uint32_t owner = random_below(&seed, OWNERS);
		const uint64_t key = random_below(&seed, KEYS);

		assert_int_equal(pair_table_get(&table, owner, key << 40), model[owner][key]);
		if (!model[owner][key]) {
			model[owner][key] = step;
			pair_table_add(&table, owner, key << 40, step);
		}
	}
	pair_table_free(&table);
	assert_int_equal(pair_table_get(&table, 0, 0), 0);
}

static void assert_escapes(const char *bytes, const char *expected)
{
	struct text text = { 0 };

	text_add_escaped(&text, bytes, strlen(bytes));
	assert_string_equal(text_chars(&text), expected);
	text_free(&text);
}

TEST(escapes_what_is_not_printable_utf8)
{
	assert_escapes("", "");
	assert_escapes("caf\xc3\xa9 \"\xf0\x9f\x94\xa5\"", "caf\xc3\xa9 \"\xf0\x9f\x94\xa5\"");
	assert_escapes("a\\b\n\033[0m\x7f", "a\\\\b\\x0a\\x1b[0m\\x7f");
	assert_escapes("\xc2\x9b", "\\xc2\\x9b");			     /* a C1 control */
	assert_escapes("\xc0\xaf\xe0\x80\xaf", "\\xc0\\xaf\\xe0\\x80\\xaf"); /* overlong */
	assert_escapes("\xed\xa0\x80", "\\xed\\xa0\\x80");		     /* a surrogate */
	assert_escapes("\xe2\x82", "\\xe2\\x82");			     /* cut short */
}

TEST(escaped_bytes_can_be_recovered)
{
	uint64_t seed = 2;

	for (int round = 0; round < 2000; round++) {
		uint8_t bytes[24];
		struct text text = { 0 };
		size_t count = 0;

		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = random_below(&seed, 4) ? (uint8_t)random_next(&seed)
							  : "\\x4"[i % 3];
		text_add_escaped(&text, bytes, sizeof(bytes));
		for (const char *at = text.chars; *at; count++) {
			const size_t length = *at != '\\' ? 1 : at[1] == '\\' ? 2 : 4;

			assert_int_equal(length == 4 ? strtol((char[]){ at[2], at[3], 0 }, NULL, 16)
						     : (uint8_t)*at,
					 bytes[count]);
			at += length;
		}
		assert_int_equal(count, sizeof(bytes));
		text_free(&text);
	}
}

TEST(distance_counts_edits)
{
	assert_int_equal(text_distance("Check", "check"), 0);
	assert_int_equal(text_distance("covert", "convert"), 1);
	assert_int_equal(text_distance("kitten", "sitting"), 3);
	assert_int_equal(text_distance("", "top"), 3);
}

TEST(cursor_stays_overrun)
{
	const uint8_t bytes[] = { 1, 2, 3, 4, 5 };
	struct cursor c = cursor_over(bytes, sizeof(bytes), BYTE_ORDER == LITTLE_ENDIAN);

	assert_int_equal(cursor_u16(&c), 0x0102);
	assert_false(c.overrun);
	assert_null(cursor_items(&c, UINT64_MAX / 2 + 2, 2));
	assert_true(c.overrun);
	assert_int_equal(cursor_u8(&c), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(table_agrees_with_an_array),
		cmocka_unit_test(pair_table_agrees_with_an_array),
		cmocka_unit_test(escapes_what_is_not_printable_utf8),
		cmocka_unit_test(escaped_bytes_can_be_recovered),
		cmocka_unit_test(distance_counts_edits),
		cmocka_unit_test(cursor_stays_overrun),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
