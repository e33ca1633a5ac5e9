#include "decode/symbols/dwarf/dwarf_file.h"

#include "base/radix_sort.h"
#include "base/table.h"
#include "decode/symbols/dwarf/dwarf_image.h"
#include "decode/symbols/dwarf/dwarf_package.h"
#include "decode/symbols/dwarf/dwarf_unit.h"
#include "decode/symbols/jit/line_bias.h"

#include <dwarf.h>
#include <stdio.h>

struct unit_range {
	uint64_t start, end;
	Dwarf_Off unit; /* the offset of its first DIE */
};

typedef VEC(struct unit_range) range_list;

struct dwarf_file {
	struct dwarf_image main, supplement;
	char *directory;		    /* where libdw looks for .dwo files first */
	range_list ranges, unlisted_ranges; /* in .debug_aranges, and not */
	bool has_all_units, has_met_split_unit;
	uint64_t walked_bytes;
	struct dwarf_package *package;
	uint64_t line_bias; /* what a runtime added to the addresses of its lines */
};

static void add_range(range_list *ranges, uint64_t start, uint64_t end, Dwarf_Off unit)
{
	if (is_live_range(start, end))
		vec_push(ranges, { start, end, unit });
}

static void read_aranges(struct dwarf_file *file)
{
	Dwarf_Aranges *aranges;
	Dwarf_Addr start;
	Dwarf_Word size;
	Dwarf_Off unit;
	size_t count;

	if (FAILS_ON_DATA(dwarf_getaranges(file->main.dwarf, &aranges, &count) != 0))
		return;
	for (size_t i = 0; i < count; i++)
		if (dwarf_getarangeinfo(dwarf_onearange(aranges, i), &start, &size, &unit) == 0)
			add_range(&file->ranges, start, start + size, unit);
	vec_sort_by_key(&file->ranges);
}

/*
 * `perf inject --jit` writes one function to a file, with a unit that has nothing but lines. They
 * are as the runtime gave them, which may be with a bias.
 */
static void add_bare_unit(struct dwarf_file *file, Dwarf_Die *unit,
			  const struct symbol_table *symbols)
{
	const struct symbol *function = symbols->symbols.items;
	Dwarf_Lines *lines;
	Dwarf_Addr first, last;
	size_t count;

	if (symbols->symbols.count != 1 || dwarf_getsrclines(unit, &lines, &count) != 0 ||
	    dwarf_lineaddr(dwarf_onesrcline(lines, 0), &first) != 0 ||
	    dwarf_lineaddr(dwarf_onesrcline(lines, count - 1), &last) != 0)
		return;
	file->line_bias =
		jit_line_bias(first - function->start, last - function->start > function->size ||
							       jit_is_named_by_v8(function->name));
	add_range(&file->unlisted_ranges, function->start, function->start + function->size,
		  dwarf_dieoffset(unit));
}

/* clang writes no .debug_aranges, and its units are often linked with others that do. */
static void read_unlisted_units(struct dwarf_file *file, const struct symbol_table *symbols)
{
	struct table listed = { 0 };
	Dwarf_Addr base, start, end;
	Dwarf_Die die;

	vec_each(range, &file->ranges)
		table_put(&listed, KEY(range->unit, 0), 1);
	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(file->main.dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
		if (!die.addr || table_get(&listed, KEY(dwarf_dieoffset(&die), 0)))
			continue;
		for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
			add_range(&file->unlisted_ranges, start, end, dwarf_dieoffset(&die));
		if (!file->ranges.count && !file->unlisted_ranges.count &&
		    !dwarf_hasattr(&die, DW_AT_name))
			add_bare_unit(file, &die, symbols);
	}
	table_free(&listed);
	vec_sort_by_key(&file->unlisted_ranges);
	file->has_all_units = true;
}

static char *directory_of(int fd)
{
	AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", fd);
	char *path = realpath(link, NULL);

	if (path)
		*strrchr(path, '/') = '\0';
	return path;
}

struct dwarf_file *dwarf_file_open(struct elf_file *elf, struct elf_file *supplement,
				   struct error *err)
{
	struct dwarf_file *file = xcalloc(1, sizeof(*file));

	file->main.file = *elf;
	file->supplement.file = *supplement;
	file->directory = directory_of(elf->fd);
	*elf = *supplement = (struct elf_file){ 0 };
	if (!dwarf_image_open(&file->main, err) ||
	    (file->supplement.file.elf && !dwarf_image_open(&file->supplement, err))) {
		dwarf_file_close(file);
		return NULL;
	}
	if (file->supplement.dwarf)
		dwarf_setalt(file->main.dwarf, file->supplement.dwarf);
	read_aranges(file);
	return file;
}

void dwarf_file_use_package(struct dwarf_file *file, const char *path)
{
	file->package = path ? dwarf_package_open(path) : NULL;
	if (file->package)
		dwarf_image_make_room(&file->main);
}

void dwarf_file_close(struct dwarf_file *file)
{
	if (!file)
		return;
	dwarf_image_close(&file->main);
	dwarf_image_close(&file->supplement);
	dwarf_package_close(file->package);
	vec_free(&file->ranges);
	vec_free(&file->unlisted_ranges);
	free(file->directory);
	free(file);
}

struct placed_point {
	Dwarf_Off unit;
	struct code_point point;
};

typedef VEC(struct placed_point) placed_list;

/* Finds the unit of each point: of the ranges that hold it, the last. Gives the points left. */
static point_list place_points(const range_list *ranges, const struct code_point *points,
			       size_t count, uint64_t line_bias, placed_list *placed)
{
	VEC(const struct unit_range *) begun = { 0 };
	point_list left = { 0 };
	size_t next = 0;

	for (const struct code_point *point = points; count--; point++) {
		while (next < ranges->count && ranges->items[next].start <= point->address)
			vec_push(&begun, &ranges->items[next++]);
		while (begun.count && begun.items[begun.count - 1]->end <= point->address)
			begun.count--;
		if (begun.count)
			vec_push(placed, { begun.items[begun.count - 1]->unit,
					   { point->address + line_bias, point->query } });
		else if (!point->query->frame_count ||
			 !strstr(point->query->frames->function, "@plt"))
			vec_push(&left, *point);
	}
	vec_free(&begun);
	return left;
}

/* True if opening `name`, taken from `directory` if it is relative, cannot block or have effects.
 */
static bool is_harmless(const char *directory, const char *name)
{
	AUTO_FREE char *path = name[0] == '/' ? xstrdup(name) : xasprintf("%s/%s", directory, name);
	struct stat status;

	return stat(path, &status) != 0 || S_ISREG(status.st_mode);
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* libdw opens a .dwo file by itself, so the paths that it will try are looked at first. */
static bool open_split_unit(const struct dwarf_file *file, Dwarf_Die *skeleton, const char *name,
			    Dwarf_Die *split)
{
	const char *directory = file->directory ?: "";
	AUTO_FREE char *as_built =
		xasprintf("%s/%s", text_attribute(skeleton, DW_AT_comp_dir) ?: ".", name);

	return is_harmless(directory, name) && is_harmless(directory, as_built) &&
	       dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL) == 0 &&
	       split->addr;
}

/* libdw opens what the skeleton names, so for a moment that name is the package's. */
static bool open_packaged_unit(const struct dwarf_file *file, Dwarf_Die *skeleton, const char *name,
			       Dwarf_Die *split)
{
	char original[DWARF_STRING_ROOM];
	uint64_t id;

	if (!file->package || !dwarf_image_has_room(&file->main, name) ||
	    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) != 0)
		return false;
	const char *path = dwarf_package_unit(file->package, id);

	if (!path)
		return false;
	memcpy(original, name, sizeof(original));
	snprintf((char *)name, sizeof(original), "%s", path);
	const int status = dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL);

	memcpy((char *)name, original, sizeof(original));
	return status == 0 && split->addr;
}

static const char *split_name_of(Dwarf_Die *unit)
{
	return text_attribute(unit, DW_AT_dwo_name) ?: text_attribute(unit, DW_AT_GNU_dwo_name);
}

static uint64_t size_of_unit(Dwarf *dwarf, Dwarf_Die *unit)
{
	const Dwarf_Off start = dwarf_dieoffset(unit) - dwarf_cuoffset(unit);
	Dwarf_Off end;

	return dwarf_nextcu(dwarf, start, &end, NULL, NULL, NULL, NULL) == 0 ? end - start : 0;
}

/* Gives the name of its .dwo file if that is missing. */
static const char *describe_unit(struct dwarf_file *file, Dwarf_Off offset, struct unit_job *job)
{
	Dwarf_Die unit, split;

	if (!dwarf_offdie(file->main.dwarf, offset, &unit))
		return NULL;
	const char *name = split_name_of(&unit);
	const bool has_split = name && (open_packaged_unit(file, &unit, name, &split) ||
					open_split_unit(file, &unit, name, &split));

	file->has_met_split_unit |= name != NULL;
	file->walked_bytes += size_of_unit(file->main.dwarf, &unit);
	dwarf_unit_describe(&unit, has_split ? &split : &unit, job);
	return name && !has_split ? arena_strdup(job->arena, name) : NULL;
}

const char *dwarf_file_describe(struct dwarf_file *file, const struct code_point *points,
				size_t count, const struct symbol_table *symbols,
				struct arena *arena)
{
	placed_list placed = { 0 };
	point_list unlisted = place_points(&file->ranges, points, count, 0, &placed);
	const char *missing = NULL;

	if (unlisted.count && !file->has_all_units)
		read_unlisted_units(file, symbols);
	point_list batch = place_points(&file->unlisted_ranges, unlisted.items, unlisted.count,
					file->line_bias, &placed);

	vec_free(&unlisted);
	batch.count = 0;
	vec_sort_by_key(&placed);
	for (size_t i = 0; i < placed.count; i++) {
		vec_push(&batch, placed.items[i].point);
		if (i + 1 < placed.count && placed.items[i + 1].unit == placed.items[i].unit)
			continue;
		struct unit_job job = { batch.items, batch.count, symbols, arena };
		const char *absent = describe_unit(file, placed.items[i].unit, &job);

		missing = missing ?: absent;
		batch.count = 0;
	}
	vec_free(&batch);
	vec_free(&placed);
	return missing;
}

bool dwarf_file_has_met_split_unit(const struct dwarf_file *file)
{
	return file->has_met_split_unit;
}

uint64_t dwarf_file_size(const struct dwarf_file *file)
{
	GElf_Shdr header;

	return elf_file_section(&file->main.file, ".debug_info", &header) ? header.sh_size : 0;
}

double dwarf_file_effort(const struct dwarf_file *file)
{
	return (double)file->walked_bytes /
		       (double)MAX(dwarf_file_size(file), file->walked_bytes + 1) +
	       (file->main.inflated.count != 0);
}

bool dwarf_file_add_edges(struct dwarf_file *file, const struct symbol_table *symbols,
			  address_list *edges)
{
	const range_list *const lists[] = { &file->ranges, &file->unlisted_ranges };
	AUTO(table_free) struct table seen = { 0 };
	Dwarf_Die unit;

	if (!file->has_all_units)
		read_unlisted_units(file, symbols);
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		vec_each(range, lists[i]) {
			vec_push(edges, range->start);
			vec_push(edges, range->end);
			if (table_get(&seen, KEY(range->unit, 0)) ||
			    !dwarf_offdie(file->main.dwarf, range->unit, &unit))
				continue;
			if (split_name_of(&unit))
				return false;
			table_put(&seen, KEY(range->unit, 0), 1);
			dwarf_unit_add_edges(&unit, edges);
		}
	return !file->line_bias;
}
