/* The argument of -e, against the sysfs and tracefs of an imaginary hybrid machine. */
#include "tests/fuzz/fuzz.h"

#include "record/events/event_list.h"

#include <string.h>

static const char *const tree[][2] = {
	{ "pmus/cpu_core/type", "4\n" },
	{ "pmus/cpu_core/cpus", "0-3\n" },
	{ "pmus/cpu_core/format/event", "config:0-7,32-35\n" },
	{ "pmus/cpu_core/format/umask", "config:8-15\n" },
	{ "pmus/cpu_core/format/edge", "config:18\n" },
	{ "pmus/cpu_core/format/ldlat", "config1:0-15\n" },
	{ "pmus/cpu_core/format/odd", "config9:70\n" },
	{ "pmus/cpu_core/events/mem-loads", "event=0xcd,umask=0x1,ldlat=?\n" },
	{ "pmus/cpu_atom/type", "8\n" },
	{ "pmus/cpu_atom/cpus", "4-7\n" },
	{ "pmus/cpu_atom/format/event", "config:0-7\n" },
	{ "pmus/uncore_imc_0/type", "12\n" },
	{ "pmus/uncore_imc_0/cpumask", "0\n" },
	{ "pmus/uncore_imc_0/format/event", "config:0-63\n" },
	{ "pmus/uncore_imc_0/events/reads", "event=4\n" },
	{ "pmus/uncore_imc_0/events/reads.unit", "MiB\n" },
	{ "pmus/uncore_imc_0/events/reads.scale", "6.103515625e-5\n" },
	{ "pmus/software/type", "1\n" },
	{ "tracing/events/sched/sched_switch/id", "300\n" },
	{ "tracing/events/sched/sched_wakeup/id", "301\n" },
	{ "tracing/events/sched/enable", "0\n" },
};

static const struct event_sources *machine(void)
{
	static struct event_sources sources;

	if (!sources.pmus) {
		for (size_t i = 0; i < COUNT_OF(tree); i++)
			fuzz_file(tree[i][0], tree[i][1], strlen(tree[i][1]));
		sources.pmus = xasprintf("%s/pmus", fuzz_directory());
		sources.tracing = xasprintf("%s/tracing", fuzz_directory());
	}
	return &sources;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)bytes, size);
	AUTO(event_list_free) struct event_list list = { 0 };
	struct error err = { "" };

	if (!events_parse(&list, text, machine(), &err)) {
		REQUIRE(*err.message);
		return 0;
	}
	REQUIRE(list.count && !list.items[0].is_member);
	for (size_t i = 0; i < list.count; i++) {
		struct event *event = &list.items[i];

		REQUIRE(event->name && *event->name);
		REQUIRE(event->is_member || event_group_size(&list, i) <= list.count - i);
		event_restrict_to_user(&list, event);
		fuzz_touch(event->name);
		fuzz_touch(event->group_name);
		fuzz_touch(event->unit);
		fuzz_touch(event->pmu);
		fuzz_touch(event->cpus);
		fuzz_touch(event->tracepoint);
	}
	return 0;
}
