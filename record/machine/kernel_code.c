/* Where the kernel's code lies: its image and its modules. */
#include "record/machine/bpf_symbols.h"
#include "record/machine/build_id.h"
#include "record/machine/existing.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>

/* Says "unknown" to readers. Reading kallsyms up to _etext would outlast all the rest of starting.
 */
#define KERNEL_TEXT_BOUND MIB(256)

enum {
	KERNEL_PID = -1,
	SYMBOL_LINE_SIZE = 1024,
};

/* The first of _text and _stext, which anchors the kernel's symbols. 0 if hidden. */
static uint64_t find_kernel_start(const char **symbol)
{
	static const char *const anchors[] = { "_text", "_stext" };
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char line[SYMBOL_LINE_SIZE];
	uint64_t address = 0;

	for (*symbol = NULL; symbols && !*symbol && fgets(line, sizeof(line), symbols);) {
		line[strcspn(line, "\n")] = 0;

		const char *name = strrchr(line, ' ');

		for (size_t i = 0; name && i < COUNT_OF(anchors); i++) {
			if (strcmp(name + 1, anchors[i]) == 0) {
				*symbol = anchors[i];
				address = strtoull(line, NULL, 16);
			}
		}
	}
	if (symbols)
		fclose(symbols);
	*symbol = *symbol ?: anchors[0];
	return address;
}

/* Only on x86-64 is the "Kernel code" of /proc/iomem exactly _text to _etext. Root alone sees it.
 */
static uint64_t kernel_text_size(void)
{
#ifdef __x86_64__
	AUTO_FREE char *memory = system_line("/proc/iomem");

	for (char *rest = memory; rest;) {
		char *line = strsep(&rest, "\n");
		const uint64_t first = strtoull(line, &line, 16);

		if (first && strstr(line, " : Kernel code"))
			return strtoull(line + 1, NULL, 16) + 1 - first;
	}
#endif
	return KERNEL_TEXT_BOUND;
}

struct module {
	const char *name;
	uint64_t start, size;
	const char *file; /* as modules.dep has it; NULL if it does not */
};

struct modules {
	struct module *items;
	size_t count, capacity;
};

static int compare_starts(const void *a, const void *b)
{
	const struct module *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

/* A line of /proc/modules has the name, size, users, dependants, state and address. */
static struct modules parse_modules(char *text)
{
	struct modules modules = { 0 };

	while (text) {
		char *line = strsep(&text, "\n");
		const char *name = strsep(&line, " "), *address = line ? strstr(line, " 0x") : NULL;
		const uint64_t start = address ? strtoull(address, NULL, 16) : 0;

		if (start)
			vec_push(&modules, { name, start, strtoull(line, NULL, 10), NULL });
	}
	/* The size includes the module's data, which since Linux 6.4 lies apart from its code. */
	vec_sort(&modules, compare_starts);
	for (size_t i = 1; i < modules.count; i++) {
		struct module *before = &modules.items[i - 1];

		before->size = MIN(before->size, modules.items[i].start - before->start);
	}
	return modules;
}

/* A line of modules.dep is like "kernel/sound/snd-pcm.ko.xz: ...", for the module snd_pcm. */
static void find_files(struct modules *modules, char *dependencies)
{
	AUTO(table_free) struct table positions = { 0 };

	for (size_t i = 0; i < modules->count; i++)
		table_put(&positions, key_of_text(modules->items[i].name, 0), i + 1);
	while (dependencies) {
		char *line = strsep(&dependencies, "\n");
		const char *file = strsep(&line, ":");
		AUTO_FREE char *name = xstrndup(basename(file), strcspn(basename(file), "."));

		for (char *dash = name; (dash = strchr(dash, '-'));)
			*dash = '_';

		const uint32_t position = table_get(&positions, key_of_text(name, 0));

		if (position)
			modules->items[position - 1].file = file;
	}
}

static void put_modules(struct existing *existing, struct modules *modules)
{
	struct utsname machine = { 0 };

	uname(&machine);

	AUTO_FREE char *dependencies = system_line("/lib/modules/%s/modules.dep", machine.release);

	find_files(modules, dependencies);
	vec_each(module, modules) {
		AUTO_FREE char *path = module->file ? xasprintf("/lib/modules/%s/%s",
								machine.release, module->file)
						    : xasprintf("[%s]", module->name);
		AUTO_FREE char *notes =
			xasprintf("/sys/module/%s/notes/.note.gnu.build-id", module->name);
		const struct perf_mmap map = {
			.pid = KERNEL_PID,
			.start = module->start,
			.size = module->size,
			.path = path,
			.build_id = build_id_of_notes(notes),
			.prot = PROT_READ | PROT_EXEC,
		};

		perf_put_mmap(&existing->records, MODE_KERNEL, &map, &existing->trailer);
	}
}

bool existing_kernel(struct existing *existing)
{
	const char *symbol;
	const uint64_t start = find_kernel_start(&symbol);
	AUTO_FREE char *path = xasprintf("[kernel.kallsyms]%s", symbol);
	AUTO_FREE char *module_list = system_line("/proc/modules");
	struct modules modules = parse_modules(module_list);
	const uint64_t text_size = kernel_text_size();
	struct perf_mmap map = {
		.pid = KERNEL_PID,
		.start = start,
		.size = start ? MIN(text_size, ~start) : UINT64_MAX,
		.pgoff = start,
		.path = path,
	};

	vec_each(module, &modules)
		if (module->start > start)
			map.size = MIN(map.size, module->start - start);
	perf_put_mmap(&existing->records, MODE_KERNEL, &map, &existing->trailer);
	put_modules(existing, &modules);
	bpf_put_symbols(&existing->records, &existing->trailer);
	vec_free(&modules);
	return start;
}
