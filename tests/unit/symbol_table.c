/* Symbol look-up, the choice among aliases, demangling and build ids. */
#include "tests/support/test.h"

#include "base/text.h"
#include "decode/symbols/demangle.h"
#include "decode/symbols/elf/build_id.h"
#include "decode/symbols/symbol_table.h"

enum {
	START = 0x1000,
	SIZE = 0x10,
};

static const char *name_at(const struct symbol_table *table, uint64_t address)
{
	uint64_t same_through;
	const struct symbol *symbol = symbol_table_find(table, address, &same_through);

	return symbol ? symbol->name : "(none)";
}

static void assert_choice(struct symbol first, struct symbol second, const char *expected)
{
	struct symbol_table table = { 0 };

	first.start = second.start = START;
	first.size = second.size = SIZE;
	symbol_table_add(&table, first);
	symbol_table_add(&table, second);
	symbol_table_sort(&table);
	assert_string_equal(name_at(&table, START + 1), expected);
	symbol_table_free(&table);
}

static void assert_prefers(struct symbol winner, struct symbol loser)
{
	assert_choice(winner, loser, winner.name);
	assert_choice(loser, winner, winner.name);
}

#define SYMBOL(text, ...) ((struct symbol){ .name = (text), __VA_ARGS__ })

TEST(aliases_are_ranked)
{
	assert_prefers(SYMBOL("__f"), SYMBOL("label", .binding = SYMBOL_GLOBAL, .is_label = true));
	assert_prefers(SYMBOL("__f", .binding = SYMBOL_LOCAL), SYMBOL("weak"));
	assert_prefers(SYMBOL("__f", .binding = SYMBOL_GLOBAL),
		       SYMBOL("local", .binding = SYMBOL_LOCAL));
	assert_prefers(SYMBOL("f"), SYMBOL("_longer"));
	assert_prefers(SYMBOL("longer"), SYMBOL("f"));
	assert_prefers(SYMBOL("_Z6longerv"), SYMBOL("f"));
	assert_choice(SYMBOL("one"), SYMBOL("two"), "one");
}

TEST(the_last_of_unsized_aliases_wins)
{
	assert_choice(SYMBOL("longer", .is_unsized = true), SYMBOL("_f", .is_unsized = true), "_f");
	assert_choice(SYMBOL("longer", .is_unsized = true), SYMBOL("_f"), "_f");
}

TEST(a_function_resumes_after_one_nested_in_it)
{
	struct symbol_table table = { 0 };

	symbol_table_add(&table, SYMBOL("inner", .start = START + 4, .size = 4));
	symbol_table_add(&table, SYMBOL("outer", .start = START, .size = SIZE));
	symbol_table_sort(&table);
	assert_string_equal(name_at(&table, START - 1), "(none)");
	assert_string_equal(name_at(&table, START + 3), "outer");
	assert_string_equal(name_at(&table, START + 7), "inner");
	assert_string_equal(name_at(&table, START + 8), "outer");
	assert_string_equal(name_at(&table, START + SIZE), "(none)");
	symbol_table_free(&table);
}

TEST(only_a_label_inside_a_function_is_dropped)
{
	struct symbol_table table = { 0 };
	const struct symbol label =
		SYMBOL("label", .size = 2 * SIZE, .is_unsized = true, .is_label = true);

	symbol_table_add(&table, SYMBOL("outer", .start = START, .size = SIZE));
	symbol_table_add(&table, SYMBOL("inner", .start = START + 2, .size = 2));
	for (uint64_t offset = SIZE / 2; offset <= SIZE; offset += SIZE / 2) {
		symbol_table_add(&table, label);
		table.symbols.items[table.symbols.count - 1].start = START + offset;
	}
	symbol_table_sort(&table);
	symbol_table_drop_inner_labels(&table);
	assert_string_equal(name_at(&table, START + 2), "inner");
	assert_string_equal(name_at(&table, START + SIZE - 1), "outer");
	assert_string_equal(name_at(&table, START + SIZE), "label");
	symbol_table_free(&table);
}

TEST(an_answer_holds_as_far_as_promised)
{
	static const char *const names[] = { "a", "bb", "_c", "dddd" };

	for (uint64_t round = 0; round < 200; round++) {
		struct symbol_table table = { 0 };
		uint64_t seed = round, through, ignored;

		for (size_t i = 0; i < 12; i++)
			symbol_table_add(&table, SYMBOL(names[i % COUNT_OF(names)],
							.start = random_below(&seed, 40),
							.size = 1 + random_below(&seed, 9),
							.is_unsized = !random_below(&seed, 4)));
		symbol_table_sort(&table);
		for (uint64_t address = 0; address < 50; address++) {
			const struct symbol *symbol = symbol_table_find(&table, address, &through);

			assert_true(!symbol || address - symbol->start < symbol->size);
			assert_true(through >= address);
			assert_ptr_equal(symbol_table_find(&table, through, &ignored), symbol);
		}
		symbol_table_free(&table);
	}
}

TEST(names_are_demangled_without_parameters_or_hashes)
{
	static const char *const cases[][2] = {
		{ "_ZN6shapes4drawEj", "shapes::draw" },
		{ "_ZNK1AIiE3getEv.constprop.0", "A<int>::get" },
		{ "_Z3maxIdET_S0_S0_", "max<double>" },
		{ "_ZN12_GLOBAL__N_11fEv", "(anonymous namespace)::f" },
		{ "_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE",
		  "core::ptr::drop_in_place<u8>" },
		{ "_ZN3app4main17h0123456789abcdefE.llvm.42", "app::main" },
		{ "_RNvNtCs1234_3app4work4spin", "app::work::spin" },
		{ "_Z4emitIJidEEvDpT_", "emit<int, double>" },
		{ "_RNvC3app3CFG", "app::CFG" },
		{ "_RNvCs1FGabc_3app12SOCK_DGRAM_x", "app::SOCK_DGRAM_x" },
	};
	static const char *const plain[] = { "", "main", "_start", "_Z", "_Zzz", "_R", "_GLOBAL_" };
	struct arena arena = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(demangle(&arena, cases[i][0]) ?: "(none)", cases[i][1]);
	for (size_t i = 0; i < COUNT_OF(plain); i++)
		assert_null(demangle(&arena, plain[i]));
	arena_free(&arena);
}

TEST(a_name_that_doubles_at_each_step_stays_mangled)
{
	struct arena arena = { 0 };
	struct text name = { 0 };

	text_add(&name, "_Z1fI1AIiiE");
	for (int step = 'A' - 9; step <= 'Y'; step++) {
		const int previous = step < 'A' ? step - 'A' + '9' + 1 : step;

		text_printf(&name, "S0_IS%c_S%c_E", previous, previous);
		if (step == 'A') {
			struct text shorter = { 0 };

			text_printf(&shorter, "%sEvv", name.chars);
			assert_non_null(demangle(&arena, shorter.chars));
			text_free(&shorter);
		}
	}
	text_add(&name, "Evv");
	assert_null(demangle(&arena, name.chars));
	text_free(&name);
	arena_free(&arena);
}

TEST(a_name_that_takes_years_to_print_nothing_stays_mangled)
{
	struct arena arena = { 0 };
	struct text name = { 0 };

	/* The search for a pack visits both arguments of each of 60 nested templates. */
	text_add(&name, "_Z1fIDp1AI");
	for (int level = 0; level < 60; level++)
		text_add(&name, "S0_I");
	text_add(&name, "iiE");
	for (int inner = 1; inner <= 60; inner++)
		text_printf(&name, "S%c%c_E", '0' + inner / 36,
			    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[inner % 36]);
	text_add(&name, "Evv");
	assert_null(demangle(&arena, name.chars));
	assert_null(demangle(&arena, "_RNvMINvC1a1bFGzzzzzzzzz_EuEu1f"));
	assert_string_equal(demangle(&arena, "_RNvMINvC1a1bFGz_EuEu1f"), "<()>::f");
	assert_string_equal(demangle(&arena, "_Z4emitIJidEEvDpT_"), "emit<int, double>");
	text_free(&name);
	arena_free(&arena);
}

TEST(padding_does_not_change_a_build_id)
{
	const struct build_id md5 = build_id_from("0123456789abcdef", 16);
	const struct build_id padded = build_id_from("0123456789abcdef\0\0\0", 20);
	const struct build_id longer = build_id_from("0123456789abcdefghij", 20), none = { 0 };

	assert_true(build_id_equal(&md5, &padded));
	assert_false(build_id_equal(&md5, &longer));
	assert_false(build_id_equal(&none, &none));
	assert_int_equal(build_id_unpadded(padded).size, 16);
	assert_int_equal(build_id_unpadded(longer).size, 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(aliases_are_ranked),
		cmocka_unit_test(the_last_of_unsized_aliases_wins),
		cmocka_unit_test(a_function_resumes_after_one_nested_in_it),
		cmocka_unit_test(only_a_label_inside_a_function_is_dropped),
		cmocka_unit_test(an_answer_holds_as_far_as_promised),
		cmocka_unit_test(names_are_demangled_without_parameters_or_hashes),
		cmocka_unit_test(a_name_that_doubles_at_each_step_stays_mangled),
		cmocka_unit_test(a_name_that_takes_years_to_print_nothing_stays_mangled),
		cmocka_unit_test(padding_does_not_change_a_build_id),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
