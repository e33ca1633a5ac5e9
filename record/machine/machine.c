#include "record/machine/machine.h"

#include "base/file.h"
#include "base/version.h"
#include "record/events/event_list.h"
#include "record/machine/build_id.h"
#include "record/machine/system.h"
#include "record/number_set.h"

#include <fcntl.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Only the first CPU's entry: the kernel takes a while over each. */
static const char *cpu_model(struct arena *arena)
{
	AUTO_CLOSE const int fd = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
	char start[KIB(1)] = { 0 };

	file_read(fd, start, sizeof(start) - 1);

	AUTO_FREE char *model = system_field(start, "model name");

	return model ? arena_strdup(arena, model) : NULL;
}

/* One more than the highest number, which is not their count when there are gaps. */
static uint32_t cpus_possible(void)
{
	AUTO(number_set_free) struct number_set cpus = { 0 };
	AUTO_FREE char *list = system_line("/sys/devices/system/cpu/present");

	return list && number_set_parse(&cpus, list) && cpus.count ? cpus.items[cpus.count - 1] + 1
								   : 0;
}

static void add_pmus(struct perf_description *description, struct arena *arena)
{
	AUTO(name_list_free) struct name_list pmus = system_list("%s", this_machine.pmus);

	vec_each(pmu, &pmus) {
		const int64_t type = system_number(-1, "%s/%s/type", this_machine.pmus, *pmu);

		if (type >= 0)
			vec_push(&description->pmus, { arena_strdup(arena, *pmu), type });
	}
}

static void add_build_id(struct perf_description *description, const char *path, enum cpu_mode mode,
			 struct build_id id)
{
	if (id.size)
		vec_push(&description->build_ids,
			 { .path = path, .id = id, .mode = mode, .pid = -1 });
}

void machine_describe(struct perf_description *description, clockid_t clock, struct arena *arena)
{
	struct utsname names;
	struct sysinfo memory;

	if (uname(&names) == 0) {
		description->hostname = arena_strdup(arena, names.nodename);
		description->kernel_release = arena_strdup(arena, names.release);
		description->arch = arena_strdup(arena, names.machine);
	}
	if (sysinfo(&memory) == 0)
		description->memory_kib = (uint64_t)memory.totalram * memory.mem_unit / KIB(1);
	description->recorder_version = "pconv " PCONV_VERSION;
	description->cpu_model = cpu_model(arena);
	description->cpus_possible = cpus_possible();
	description->cpus_online = sysconf(_SC_NPROCESSORS_ONLN);
	add_pmus(description, arena);
	if (description->holds_counts)
		return;
	add_build_id(description, "[kernel.kallsyms]", MODE_KERNEL,
		     build_id_of_notes("/sys/kernel/notes"));
	add_build_id(description, "[vdso]", MODE_USER, build_id_of_vdso());
	description->clock_ns = system_time(clock);
	description->wall_ns = system_time(CLOCK_REALTIME);
}
