/* Long names as tables show them. */
#include "tests/support/test.h"

#include "analyze/select/short_name.h"

static void assert_shortens(const char *name, size_t width, const char *expected)
{
	struct text text = { 0 };

	text_add_short_name(&text, name, width);
	assert_string_equal(text_chars(&text), expected);
	text_free(&text);
}

TEST(the_innermost_arguments_go_first)
{
	static const char name[] =
		"std::vector<Point, std::allocator<std::pair<int, long> > >::size";

	assert_shortens(name, sizeof(name), name);
	assert_shortens(name, 60, "std::vector<Point, std::allocator<std::pair<…> > >::size");
	assert_shortens(name, 50, "std::vector<Point, std::allocator<…> >::size");
	assert_shortens(name, 0, "std::vector<…>::size");
}

TEST(only_arguments_and_parameters_collapse)
{
	static const char *const cases[][2] = {
		{ "std::operator<< <std::char_traits<char> >", "std::operator<< <…>" },
		{ "Set<long long>::operator<", "Set<…>::operator<" },
		{ "Set<long long>::operator->", "Set<…>::operator->" },
		{ "(anonymous namespace)::Set<long long>::operator()",
		  "(anonymous namespace)::Set<…>::operator()" },
		{ "run(char const*)::{lambda(long, long)#1}::operator()",
		  "run(…)::{lambda(…)#1}::operator()" },
		{ "pick<((3)>(2)), long>", "pick<…>" },
		{ "<alloc::vec::Vec<T, Global> as core::ops::Drop>::drop",
		  "<Vec<…> as Drop>::drop" },
		{ "core::ptr::drop_in_place::<fn(u8) -> u8>", "core::ptr::drop_in_place::<…>" },
		{ "core::num::<impl core::str::FromStr for u8>::parse",
		  "core::num::<impl FromStr for u8>::parse" },
		{ "void a.B.<init>(java.lang.String)", "void a.B.<init>(…)" },
		{ "net/http.(*Transport).dial", "net/http.(*Transport).dial" },
		{ "wait<long long> < Pool<long long>::run < main",
		  "wait<…> < Pool<…>::run < main" },
		{ "open<never closed", "open<never closed" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_shortens(cases[i][0], 0, cases[i][1]);
}

TEST(no_text_grows)
{
	static const char *const pieces[] = { "<", ">", "(",	    ")",      "::",
					      " ", "a", "operator", "<impl ", "-" };

	for (uint64_t round = 0; round < 2000; round++) {
		struct text name = { 0 }, shorter = { 0 };
		uint64_t seed = round;

		for (int i = 0; i < 24; i++)
			text_add(&name, pieces[random_below(&seed, COUNT_OF(pieces))]);
		text_add_short_name(&shorter, name.chars, random_below(&seed, 40));
		assert_in_range(shorter.length, 1, name.length);
		text_free(&name);
		text_free(&shorter);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_innermost_arguments_go_first),
		cmocka_unit_test(only_arguments_and_parameters_collapse),
		cmocka_unit_test(no_text_grows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
