#include "decode/model/code/maps.h"

#include "decode/model/code/moved_code.h"
#include "decode/model/rows.h"

#include <fnmatch.h>

void maps_init(struct maps *maps, struct tasks *tasks, struct dsos *dsos, struct db_loader *loader)
{
	*maps = (struct maps){ .tasks = tasks, .dsos = dsos, .loader = loader };
	maps->kernel_parts = space_new(&tasks->spaces);
	maps->guest_kernel = space_new(&tasks->spaces);
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static struct range range_of(const struct mapping *map, uint32_t dso, uint64_t offset)
{
	const uint64_t last = map->start + map->size - 1;

	return (struct range){ map->start, last < map->start ? UINT64_MAX : last, offset, dso };
}

static void store(struct maps *maps, uint32_t process, uint32_t dso, const struct mapping *map)
{
	db_append(maps->loader, _mapping, .id = DB_INT(++maps->rows), .process_id = DB_ID(process),
		  .dso_id = DB_INT(dso), .ts = DB_TIME(map->time), .start = DB_INT(map->start),
		  .size = DB_INT(map->size), .file_offset = DB_INT(map->file_offset),
		  .prot = DB_INT_IF(map->has_prot, map->prot));
}

static uint32_t set_kernel(struct maps *maps, const struct mapping *map)
{
	const uint32_t dso = dsos_kernel(maps->dsos, map);

	/* With its addresses hidden the kernel is recorded as empty, which gives the whole range.
	 */
	maps->kernel = range_of(map, dso, map->start - dso_at(maps->dsos, dso)->spec.base);
	if (!map->size)
		maps->kernel.last = UINT64_MAX;
	space_change_version(&maps->tasks->spaces, &maps->kernel_parts);
	return dso;
}

static uint32_t add_to_kernel(struct maps *maps, const struct mapping *map)
{
	if (starts_with(map->path, "[kernel.kallsyms"))
		return set_kernel(maps, map);

	const bool is_module = map->path[0] == '/' || map->path[0] == '[';
	/* The others are second views of kernel code, such as x86's entry trampolines. */
	const uint32_t dso = is_module ? dsos_module(maps->dsos, map)
				       : dsos_function(maps->dsos, NULL, map->path);

	struct range range = range_of(map, dso, 0);

	/* A module's recorded size may include its data, and so reach over the next one's code. */
	if (is_module)
		range.last =
			MIN(range.last, space_last_before_next(&maps->kernel_parts, range.start));
	if (map->size)
		space_map(&maps->tasks->spaces, &maps->kernel_parts, range);
	return dso;
}

/* Memory without a file, to which the program gave a name. */
static bool is_named_memory(const char *path)
{
	return starts_with(path, "/memfd:") || starts_with(path, "[anon");
}

static bool is_anonymous(const char *path)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage",
						"/SYSV",  "[heap]",    "[stack" };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (starts_with(path, prefixes[i]))
			return true;
	return !*path || is_named_memory(path) || strstr(path, "/libhugetlbfs.tmp.");
}

/*
 * A runtime shares its memfd with a view that it writes to. A loader maps an ELF file privately:
 * the program first of all, and a library's code after its headers.
 */
static bool holds_elf_file(const struct process *process, const struct mapping *map)
{
	return map->build_id.size || (starts_with(map->path, "/memfd:") && map->is_private &&
				      (map->file_offset || !process->space.root));
}

static uint32_t anonymous_dso(struct maps *maps, struct process *process)
{
	if (!process->anonymous_dso)
		process->anonymous_dso = dsos_anonymous(maps->dsos, process->pid);
	return process->anonymous_dso;
}

static uint32_t generated_code(struct maps *maps, struct process *process, const char *path)
{
	const uint32_t dso = anonymous_dso(maps, process);

	return is_named_memory(path) ? dsos_anonymous_alias(maps->dsos, dso, path) : dso;
}

static struct range user_range(struct maps *maps, struct process *process,
			       const struct mapping *map)
{
	struct range range = range_of(map, 0, 0), copy;

	if (is_anonymous(map->path) && !holds_elf_file(process, map)) {
		if (moved_code_claim(maps->dsos, &process->space, &range))
			return range;
		return map->is_code
			       ? range_of(map, generated_code(maps, process, map->path), map->start)
			       : range_of(map, dsos_named(maps->dsos, map->path), 0);
	}
	process->space.highest_object = MAX(process->space.highest_object, map->start);
	if (strcmp(map->path, "[vdso]") == 0)
		return range_of(map, dsos_file(maps->dsos, map), 0);
	if (map->path[0] == '[')
		return range_of(map, dsos_named(maps->dsos, map->path), 0);
	if (fnmatch("*/jit-[0-9]*.dump", map->path, 0) == 0) {
		dsos_set_jitdump(maps->dsos, anonymous_dso(maps, process), map->path);
		space_change_version(&maps->tasks->spaces, &process->space);
	}
	range = range_of(map, dsos_file(maps->dsos, map), map->file_offset);
	if (map->is_code && moved_code_before(maps->dsos, &process->space, &range, &copy))
		space_map(&maps->tasks->spaces, &process->space, copy);
	return range;
}

void maps_add(struct maps *maps, const struct mapping *map)
{
	const enum cpu_mode mode = map->mode;
	uint32_t process_id = 0, dso;

	if (mode == MODE_KERNEL) {
		dso = add_to_kernel(maps, map);
	} else if (mode == MODE_GUEST_KERNEL) {
		const bool is_kernel = starts_with(map->path, "[guest.kernel.kallsyms");

		dso = dsos_named(maps->dsos, is_kernel ? "[guest.kernel.kallsyms]" : map->path);
		space_map(&maps->tasks->spaces, &maps->guest_kernel,
			  range_of(map, dso, map->start));
	} else {
		process_id = tasks_process(maps->tasks, map->pid);
		struct process *process = process_at(maps->tasks, process_id);
		const struct range range = user_range(maps, process, map);

		dso = range.dso;
		if (map->inode && (!map->has_prot || map->is_code))
			dsos_note_map(maps->dsos, dso, map->time);
		if (map->size && mode != MODE_GUEST_USER)
			space_map(&maps->tasks->spaces, &process->space, range);
	}
	store(maps, process_id, dso, map);
}

void maps_add_kernel_function(struct maps *maps, const struct mapping *map)
{
	const uint32_t dso = map->path ? dsos_function(maps->dsos, map->path, map->path) : 0;

	if (map->size)
		space_map(&maps->tasks->spaces, &maps->kernel_parts, range_of(map, dso, 0));
	if (dso)
		store(maps, 0, dso, map);
}

static const struct range *find_in_kernel(struct maps *maps, uint64_t address)
{
	const struct range *part = space_find(&maps->kernel_parts, address);

	if (part)
		return part;
	if (!maps->kernel.dso)
		set_kernel(maps, &(const struct mapping){ .path = "" });
	return address >= maps->kernel.start && address <= maps->kernel.last ? &maps->kernel : NULL;
}

const struct range *maps_find(struct maps *maps, struct process *process, enum cpu_mode mode,
			      uint64_t address)
{
	switch (mode) {
	case MODE_USER:
	case MODE_UNKNOWN:
		return process ? space_find(&process->space, address) : NULL;
	case MODE_KERNEL:
		return find_in_kernel(maps, address);
	case MODE_GUEST_KERNEL:
		return space_find(&maps->guest_kernel, address);
	default:
		return NULL;
	}
}
