#include "tests/support/test.h"

#include "formats/perf/names.h"

TEST(usual_event_names)
{
	static const struct {
		struct perf_attr attr;
		const char *name;
	} cases[] = {
		{ { .flags = ATTR_EXCLUDE_GUEST }, "cycles" },
		{ { .flags = ATTR_EXCLUDE_HOST }, "cycles:G" },
		{ { .config = BIT(35) | 1,
		    .flags = ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV | ATTR_PRECISE_MASK },
		  "instructions:uppp" },
		{ { .type = TYPE_SOFTWARE, .config = SOFTWARE_TASK_CLOCK }, "task-clock" },
		{ { .type = TYPE_HW_CACHE, .config = 0x10102 }, "LLC-store-misses" },
		{ { .type = TYPE_RAW, .config = 0x3c }, "raw 0x3c" },
		{ { .type = TYPE_BREAKPOINT, .bp_type = 3, .config1 = 0x10 }, "mem:0x10:rw" },
		{ { .type = TYPE_TRACEPOINT, .config = 47 }, "tracepoint-47" },
		{ { .type = 12, .config = 4 }, "type-12/config=0x4/" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO(text_free) struct text name = { 0 };

		perf_event_usual_name(&name, &cases[i].attr);
		assert_string_equal(name.chars, cases[i].name);
	}
}

TEST(names_line_up_with_their_numbers)
{
	AUTO(text_free) struct text names = { 0 };

	perf_add_record_name(&names, 22);
	perf_add_record_name(&names, 86);
	perf_add_record_name(&names, 87);
	perf_add_feature_name(&names, 34);
	assert_string_equal(names.chars, "CALLCHAIN_DEFERRED"
					 "SCHEDSTAT_DOMAIN"
					 "UNKNOWN_87"
					 "CLN_SIZE");
	assert_string_equal(perf_register_name("x86_64", 8), "ip");
	assert_string_equal(perf_register_name("x86_64", 23), "r15");
	assert_string_equal(perf_register_name("aarch64", 32), "pc");
	assert_string_equal(perf_register_name("armv7l", 15), "pc");
	assert_null(perf_register_name("x86_64", 63));
	assert_null(perf_register_name(NULL, 0));
}

TEST(data_sources)
{
	struct perf_data_source words;

	perf_describe_data_source(0x268100142, &words);
	assert_string_equal(words.operation, "load");
	assert_string_equal(words.level, "L1 hit");
	assert_string_equal(words.snoop, "none");
	assert_string_equal(words.tlb, "L1 or L2 hit");
	assert_string_equal(words.lock, "");

	perf_describe_data_source(BIT(37) | 13ULL << 33 | BIT(7) | BIT(25) | BIT(41), &words);
	assert_string_equal(words.level, "remote RAM miss");
	assert_string_equal(words.lock, "locked");
	assert_string_equal(words.blocked, "data");

	perf_describe_data_source(0x1e05080021, &words); /* every part "not available" */
	assert_memory_equal(&words, &(struct perf_data_source){ 0 }, sizeof(words));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(usual_event_names),
		cmocka_unit_test(names_line_up_with_their_numbers),
		cmocka_unit_test(data_sources),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
