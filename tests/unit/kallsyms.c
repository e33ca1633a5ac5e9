#include "tests/support/test.h"

#include "base/file.h"
#include "base/text.h"
#include "decode/symbols/elf/elf_file.h"
#include "decode/symbols/kernel/kallsyms.h"

#include <inttypes.h>

#define TEXT 0xffffffff81000000

enum {
	STRIDE = 0x40,
	MANY = 5000, /* lines enough for several reads */
};

static const char *name_at(const struct kallsyms *kallsyms, uint64_t address)
{
	uint64_t same_through;
	const struct symbol *symbol = symbol_table_find(&kallsyms->table, address, &same_through);

	return symbol ? symbol->name : "(none)";
}

static struct kallsyms parsed(const char *text)
{
	struct kallsyms kallsyms = { 0 };
	struct error err;

	assert_true(kallsyms_parse(&kallsyms, text, strlen(text), &err));
	return kallsyms;
}

static struct kallsyms read_back(const struct text *text)
{
	AUTO_CLOSE const int fd = memory_file(text->chars, text->length);
	struct kallsyms kallsyms = { 0 };
	struct error err;

	assert_true(kallsyms_read(&kallsyms, fd, &err));
	return kallsyms;
}

static void assert_refused(const char *text, const char *cause)
{
	struct kallsyms kallsyms = { 0 };
	struct error err;

	assert_false(kallsyms_parse(&kallsyms, text, strlen(text), &err));
	assert_non_null(strstr(err.message, cause));
	kallsyms_free(&kallsyms);
}

TEST(a_symbol_ends_at_the_next_or_soon_after_its_module)
{
	struct kallsyms kallsyms = parsed("0000000000000000 A fixed_percpu_data\n"
					  "ffffffff81000000 T _text\n"
					  "ffffffff81000000 T startup_64\n"
					  "ffffffff81000010 t $x\n"
					  "ffffffff81000100 W last\n"
					  "ffffffffc0002100 t two\t[dm_mod]\n"
					  "ffffffffc0002000 t one\t[dm_mod]\n");
	const uint32_t module = kallsyms_find_module(&kallsyms, "[dm-mod]");

	assert_string_equal(name_at(&kallsyms, TEXT - 1), "(none)");
	assert_string_equal(name_at(&kallsyms, TEXT + 0xff), "startup_64");
	assert_string_equal(name_at(&kallsyms, TEXT + 0x1fff), "last");
	assert_string_equal(name_at(&kallsyms, TEXT + 0x2000), "(none)");
	assert_string_equal(name_at(&kallsyms, 0xffffffffc00020ff), "one");
	assert_int_equal(module, 1);
	assert_int_equal(kallsyms.modules.items[0].code_start, 0xffffffffc0002000);
	assert_int_equal(kallsyms_find_module(&kallsyms, "[ext4]"), 0);
	kallsyms_free(&kallsyms);
}

TEST(bad_lines_are_counted)
{
	struct kallsyms kallsyms =
		parsed("\n$ cat /proc/kallsyms\n1000 T f\n1ffffffff81000000 T g");

	assert_int_equal(kallsyms.table.symbols.count, 1);
	assert_int_equal(kallsyms.bad_line_count, 2);
	assert_int_equal(kallsyms.first_bad_line, 2);
	kallsyms_free(&kallsyms);
}

TEST(a_list_without_addresses_is_refused)
{
	assert_refused("0000000000000000 T _text\n0000000000000000 t f\n", "kptr_restrict");
	assert_refused("", "ADDRESS TYPE NAME");
	assert_refused("hello\n", "ADDRESS TYPE NAME");
}

static void add_untidy_line(struct text *text, uint64_t index, uint64_t *seed)
{
	static const char *const gaps[] = { " ", "\t", "   " };
	static const char *const ends[] = { "\n", "\r\n", " \n", "\n\n", "\r\n \r\n", "\r" };
	const char *gap = gaps[random_below(seed, COUNT_OF(gaps))];

	text_printf(text, random_below(seed, 2) ? "%" PRIx64 : " 0x%" PRIX64,
		    TEXT + index * STRIDE);
	text_printf(text, "%st%sf%" PRIu64 "%s", gap, gap, index,
		    ends[random_below(seed, COUNT_OF(ends))]);
}

TEST(spelling_and_order_do_not_matter)
{
	for (uint64_t round = 0; round < 8; round++) {
		/* Any step that shares no factor with the count visits every line. */
		const uint64_t step = 1 + 10 * round;
		struct text text = { 0 };
		uint64_t seed = round;

		text_add(&text, round % 2 ? "\xef\xbb\xbf" : "");
		for (uint64_t i = 0; i < MANY; i++)
			add_untidy_line(&text, i * step % MANY, &seed);
		struct kallsyms kallsyms = read_back(&text);

		assert_int_equal(kallsyms.bad_line_count, 0);
		for (uint64_t i = 0; i < MANY; i++) {
			const uint64_t address = TEXT + i * STRIDE + random_below(&seed, STRIDE);
			AUTO_FREE char *expected = xasprintf("f%" PRIu64, i);

			assert_string_equal(name_at(&kallsyms, address), expected);
		}
		kallsyms_free(&kallsyms);
		text_free(&text);
	}
}

TEST(generated_code_can_be_left_out)
{
	static const char text[] = "1000 T _stext\n2000 t read\t[bpfilter]\n3000 t prog\t[bpf]\n"
				   "4000 t trampoline\t[__builtin__ftrace]\n";
	struct kallsyms kallsyms = { .skips_generated_code = true };
	struct error err;

	assert_true(kallsyms_parse(&kallsyms, text, strlen(text), &err));
	assert_int_equal(kallsyms.table.symbols.count, 2);
	assert_int_equal(kallsyms_find_module(&kallsyms, "[bpfilter]"), 1);
	kallsyms_free(&kallsyms);
}

TEST(any_bytes_give_a_sorted_table_or_an_error)
{
	static const char alphabet[] = "01fF x\n\n\r\tTt[]$\0\xff";

	for (uint64_t round = 0; round < 2000; round++) {
		uint64_t seed = round;
		const size_t size = 1 + random_below(&seed, 400);
		AUTO_FREE char *text = xmalloc(size);
		struct kallsyms kallsyms = { 0 };
		struct error err;

		for (size_t i = 0; i < size; i++)
			text[i] = alphabet[random_below(&seed, sizeof(alphabet))];
		const bool is_parsed = kallsyms_parse(&kallsyms, text, size, &err);
		const struct symbol *symbols = kallsyms.table.symbols.items;

		assert_int_equal(is_parsed, kallsyms.table.symbols.count > 0);
		for (size_t i = 1; i < kallsyms.table.symbols.count; i++)
			assert_true(symbols[i - 1].start <= symbols[i].start);
		kallsyms_free(&kallsyms);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_symbol_ends_at_the_next_or_soon_after_its_module),
		cmocka_unit_test(bad_lines_are_counted),
		cmocka_unit_test(a_list_without_addresses_is_refused),
		cmocka_unit_test(spelling_and_order_do_not_matter),
		cmocka_unit_test(generated_code_can_be_left_out),
		cmocka_unit_test(any_bytes_give_a_sorted_table_or_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
