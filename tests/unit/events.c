/* The event syntax, against made-up sysfs and tracefs trees. */
#include "tests/support/test.h"

#include "base/file.h"
#include "record/events/event_list.h"
#include "record/number_set.h"
#include "record/ring.h"

#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const tree[][2] = {
	{ "plain/cpu/type", "4\n" },
	{ "plain/cpu/format/event", "config:0-7,32-35\n" },
	{ "plain/cpu/format/umask", "config:8-15\n" },
	{ "plain/cpu/format/inv", "config:23\n" },
	{ "plain/cpu/format/ldlat", "config1:0-15\n" },
	{ "plain/cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n" },
	{ "plain/uncore_imc_0/type", "12\n" },
	{ "plain/uncore_imc_0/cpumask", "0\n" },
	{ "plain/uncore_imc_0/events/reads", "config=0x304\n" },
	{ "plain/uncore_imc_0/events/reads.scale", "0.5\n" },
	{ "plain/uncore_imc_0/events/reads.unit", "MiB\n" },
	{ "plain/uncore_imc_1/type", "13\n" },
	{ "plain/uncore_imc_1/cpumask", "0\n" },
	{ "plain/uncore_imc_1/events/reads", "config=0x304\n" },
	{ "hybrid/cpu_core/type", "4\n" },
	{ "hybrid/cpu_core/cpus", "0-3\n" },
	{ "hybrid/cpu_core/format/event", "config:0-7\n" },
	{ "hybrid/cpu_core/events/slots", "config=0x400\n" },
	{ "hybrid/cpu_atom/type", "10\n" },
	{ "hybrid/cpu_atom/cpus", "4-7\n" },
	{ "hybrid/cpu_atom/format/event", "config:0-7\n" },
	{ "tracing/events/sched/enable", "0\n" },
	{ "tracing/events/sched/sched_switch/id", "316\n" },
	{ "tracing/events/sched/sched_wakeup/id", "318\n" },
};

static char root[] = "/tmp/pconv-events-XXXXXX";
static const struct event_sources plain = { "plain", "tracing" }, hybrid = { "hybrid", "tracing" };

static int make_tree(void **state __attribute__((unused)))
{
	assert_non_null(mkdtemp(root));
	assert_int_equal(chdir(root), 0);
	for (size_t i = 0; i < COUNT_OF(tree); i++) {
		for (const char *slash = tree[i][0]; (slash = strchr(slash + 1, '/'));) {
			AUTO_FREE char *directory = xstrndup(tree[i][0], slash - tree[i][0]);

			mkdir(directory, S_IRWXU);
		}

		AUTO_CLOSE const int fd = creat(tree[i][0], S_IRWXU);

		assert_true(file_write(fd, tree[i][1], strlen(tree[i][1])));
	}
	return 0;
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
			int kind __attribute__((unused)), struct FTW *walk __attribute__((unused)))
{
	return remove(path);
}

static int remove_tree(void **state __attribute__((unused)))
{
	return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* "name type:config@cpus" for each event; members are joined by " + " and the rest by ", ". */
static void expect(const struct event_sources *sources, const char *text, const char *wanted)
{
	AUTO(event_list_free) struct event_list events = { 0 };
	AUTO(text_free) struct text got = { 0 };
	struct error err;

	if (!events_parse(&events, text, sources, &err))
		assert_string_equal(err.message, wanted);
	vec_each(event, &events)
		text_printf(&got, "%s%s %u:%" PRIx64 "%s%s",
			    !got.length	       ? ""
			    : event->is_member ? " + "
					       : ", ",
			    event->name, event->attr.type, event->attr.config,
			    event->cpus ? "@" : "", event->cpus ?: "");
	assert_string_equal(text_chars(&got), wanted);
}

static void expect_refusal(const char *text, const char *part)
{
	AUTO(event_list_free) struct event_list events = { 0 };
	struct error err;

	assert_false(events_parse(&events, text, &plain, &err));
	if (!strstr(err.message, part))
		assert_string_equal(err.message, part);
}

static struct event_list parsed(const char *text)
{
	struct event_list events = { 0 };
	struct error err;

	assert_true(events_parse(&events, text, &plain, &err));
	return events;
}

TEST(generic_names)
{
	expect(&plain, "cycles,ref-cycles,cs", "cycles 0:0, ref-cycles 0:9, cs 1:3");
	expect(&plain, " Branch-Misses , CPU-CLOCK\r\n", "Branch-Misses 0:5, CPU-CLOCK 1:0");
	expect(&plain, "r1a8,r0xFF:u", "r1a8 4:1a8, r0xFF:u 4:ff");
	expect(&plain, "L1-dcache-load-misses,LLC-stores,branch-loads,itlb-misses",
	       "L1-dcache-load-misses 3:10000, LLC-stores 3:102, branch-loads 3:5, itlb-misses "
	       "3:10004");
}

TEST(terms_go_to_the_bits_that_sysfs_names)
{
	AUTO(event_list_free)
	struct event_list events = parsed("cpu/mem-loads,ldlat=30/,cycles/period=5000/,cpu-clock/"
					  "freq=99/,uncore_imc_0/reads/");

	expect(&plain, "cpu/event=0x1c2,umask=16,inv/",
	       "cpu/event=0x1c2,umask=16,inv/ 4:1008010c2");
	expect(&plain, "cpu/r10,name='a,b'/,mem-loads,cpu/instructions/",
	       "a,b 4:10, mem-loads 4:1cd, cpu/instructions/ 0:1");
	assert_int_equal(events.items[0].attr.config1, 30);
	assert_int_equal(events.items[1].attr.sample_period, 5000);
	assert_int_equal(events.items[1].attr.flags, 0);
	assert_int_equal(events.items[2].attr.flags, ATTR_FREQ);
	assert_string_equal(events.items[3].unit, "MiB");
	assert_true(events.items[3].scale == 0.5 && events.items[3].is_uncore);
}

TEST(a_family_of_pmus_gives_an_event_on_each)
{
	const char *wanted = "uncore_imc_0/reads/ 12:304@0, uncore_imc_1/reads/ 13:304@0";

	expect(&plain, "uncore_imc/reads/", wanted);
	expect(&plain, "reads", wanted);
}

TEST(tracepoints)
{
	expect(&plain, "sched:sched_switch:k", "sched:sched_switch:k 2:13c");
	expect(&plain, "{cs,sched:*}",
	       "cs 1:3 + sched:sched_switch 2:13c + sched:sched_wakeup 2:13e");
}

TEST(modifiers)
{
	AUTO(event_list_free)
	struct event_list events = parsed("cycles:upp,g{cs:k,cpu/inv/p}:uDS,cs:H");
	const struct event *e = events.items;
	const uint64_t precise = BIT(ATTR_PRECISE_SHIFT);

	assert_int_equal(e[0].attr.flags, ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV | 2 * precise);
	assert_int_equal(e[1].attr.flags, ATTR_EXCLUDE_HV | ATTR_PINNED);
	assert_int_equal(e[2].attr.flags, ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV | precise);
	assert_int_equal(e[3].attr.flags, ATTR_EXCLUDE_GUEST);
	assert_true(!e[0].reads_group && e[1].reads_group && e[2].reads_group);
	assert_string_equal(e[1].group_name, "g");
	assert_int_equal(event_group_size(&events, 1), 2);
}

TEST(restricting_to_user_code_shows_in_the_name)
{
	AUTO(event_list_free)
	struct event_list events = parsed("cs,cycles:p,cpu/inv/,sched:sched_switch");
	const char *const wanted[] = { "cs:u", "cycles:pu", "cpu/inv/u", "sched:sched_switch:u" };

	for (size_t i = 0; i < COUNT_OF(wanted); i++) {
		event_restrict_to_user(&events, &events.items[i]);
		assert_string_equal(events.items[i].name, wanted[i]);
	}
}

TEST(a_hybrid_cpu_gets_the_event_on_each_core_type)
{
	expect(&hybrid, "instructions:u,cs",
	       "cpu_atom/instructions/u 0:a00000001@4-7, cpu_core/instructions/u 0:400000001@0-3, "
	       "cs 1:3");
	expect(&hybrid, "r3c", "cpu_atom/r3c/ 10:3c@4-7, cpu_core/r3c/ 4:3c@0-3");
	expect(&hybrid, "cpu/event=1/", "cpu_atom/event=1/ 10:1@4-7, cpu_core/event=1/ 4:1@0-3");
	expect(&hybrid, "cpu_atom/LLC-loads/,slots",
	       "cpu_atom/LLC-loads/ 3:a00000002@4-7, slots 4:400@0-3");
}

TEST(a_hybrid_cpu_gets_the_group_on_each_core_type)
{
	expect(&hybrid, "{cs,cycles,slots}:S",
	       "cs 1:3@4-7 + cpu_atom/cycles/ 0:a00000000@4-7, "
	       "cs 1:3@0-3 + cpu_core/cycles/ 0:400000000@0-3 + slots 4:400@0-3");
}

TEST(mistakes_are_named)
{
	expect_refusal("instrutcions", "did you mean 'instructions'?");
	expect_refusal("mem-load", "did you mean 'mem-loads'?");
	expect_refusal("sched:sched_swich", "did you mean 'sched:sched_switch'?");
	expect_refusal("cpus/event=1/", "unknown PMU 'cpus'; did you mean 'cpu'?");
	expect_refusal("cpu/evnt=1/", "there are event, inv, ldlat, umask, config");
	expect_refusal("cpu/umask=256/", "does not fit its 8 bits");
	expect_refusal("cpu/event=-1/", "needs a number");
	expect_refusal("cs/period=0/", "must be from 1");
	expect_refusal("cpu/event=1", "closing '/'");
	expect_refusal("cycles:x", "unknown modifier");
	expect_refusal("{cs}:x", "unknown modifier");
	expect_refusal("cycles:pppp", "more than 3");
	expect_refusal("{cs,{cs}}", "name is missing");
	expect_refusal("cs,", "missing at the end");
	expect_refusal("cs cs", "expected a comma");
	expect_refusal("L1-dcache-", "unknown event");
}

TEST(any_text_gives_events_or_a_message)
{
	static const char *const pieces[] = {
		"{",  "}",	",",  ",",   "/",	 "/",	   ":",	    "=",    "'",      " ",
		"*",  "cycles", "cs", "cpu", "cpu_core", "slots",  "event", "name", "period", "1",
		"0x", "r",	"u",  "S",   "pp",	 "sched:", "reads", "\xff",
	};
	uint64_t seed = 1;
	size_t accepted = 0;

	for (int round = 0; round < 3000; round++) {
		AUTO(event_list_free) struct event_list events = { 0 };
		AUTO(text_free) struct text text = { 0 };
		struct error err = { "" };

		for (uint64_t n = 1 + random_below(&seed, 6); n--;)
			text_add(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
		if (!events_parse(&events, text.chars, round % 2 ? &plain : &hybrid, &err)) {
			assert_true(*err.message);
			continue;
		}
		assert_true(events.count && !events.items[0].is_member);
		vec_each(event, &events)
			assert_true(*event->name);
		accepted++;
	}
	assert_true(accepted > 20);
}

TEST(lists_of_numbers)
{
	AUTO(number_set_free) struct number_set set = { 0 };
	static const char *const bad[] = { "1-",    "3-2",	    "-1",	 "a",
					   "1-2-3", "0-2000000000", "4294967296" };

	assert_true(number_set_parse(&set, "7,2-3 3\n"));
	assert_int_equal(set.count, 3);
	assert_memory_equal(set.items, ((int32_t[]){ 2, 3, 7 }), 3 * sizeof(int32_t));
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_false(number_set_parse(&set, bad[i]));
}

TEST(ring_sizes_round_up_to_a_power_of_two)
{
	struct error err;
	size_t size;

	assert_true(rings_parse_size("3", &size, &err));
	assert_int_equal(size, 4 * sysconf(_SC_PAGESIZE));
	assert_true(rings_parse_size("3m", &size, &err));
	assert_int_equal(size, MIB(4));
	assert_false(rings_parse_size("0", &size, &err));
	assert_false(rings_parse_size("1MM", &size, &err));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(generic_names),
		cmocka_unit_test(terms_go_to_the_bits_that_sysfs_names),
		cmocka_unit_test(a_family_of_pmus_gives_an_event_on_each),
		cmocka_unit_test(tracepoints),
		cmocka_unit_test(modifiers),
		cmocka_unit_test(restricting_to_user_code_shows_in_the_name),
		cmocka_unit_test(a_hybrid_cpu_gets_the_event_on_each_core_type),
		cmocka_unit_test(a_hybrid_cpu_gets_the_group_on_each_core_type),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(any_text_gives_events_or_a_message),
		cmocka_unit_test(lists_of_numbers),
		cmocka_unit_test(ring_sizes_round_up_to_a_power_of_two),
	};

	return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
