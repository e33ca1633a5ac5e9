#include "decode/symbols/dwarf/dwarf_file.h"

#include "base/radix_sort.h"
#include "base/table.h"
#include "decode/symbols/dwarf/dwarf_image.h"
#include "decode/symbols/dwarf/dwarf_package.h"
#include "decode/symbols/dwarf/dwarf_unit.h"
#include "decode/symbols/jit/line_bias.h"

#include <dwarf.h>
#include <stdio.h>

/* Smaller files are not worth sharing out. */
#define SMALLEST_SHARED_FILE MIB(16)

enum {
	LANES = 8,
};

struct unit_range {
	uint64_t start, end;
	Dwarf_Off unit; /* the offset of its first DIE */
};

typedef VEC(struct unit_range) range_list;

/* A handle serves one thread at a time, and keeps what it parsed, so each unit has its lane. */
struct lane {
	Dwarf *dwarf, *supplement;
};

struct dwarf_file {
	struct dwarf_image main, supplement;
	struct lane
		lanes[LANES]; /* opened when needed, but for the first, which is the images' own */
	char *directory;      /* where libdw looks for .dwo files first */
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
	file->lanes[0].dwarf = file->main.dwarf;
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
	for (size_t i = 1; i < LANES; i++) {
		dwarf_end(file->lanes[i].dwarf);
		dwarf_end(file->lanes[i].supplement);
	}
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

/* Split units need the first lane, and a package needs the strings to itself. */
static size_t count_lanes(const struct dwarf_file *file)
{
	return file->has_met_split_unit || dwarf_file_size(file) < SMALLEST_SHARED_FILE ? 1 : LANES;
}

static size_t lane_of(Dwarf_Off unit, size_t lanes)
{
	return (unit * GOLDEN_RATIO >> 32) % lanes;
}

static Dwarf *open_lane(struct dwarf_file *file, size_t number)
{
	struct lane *lane = &file->lanes[number];

	if (!lane->dwarf) {
		lane->dwarf = dwarf_image_new_handle(&file->main);
		if (file->supplement.dwarf) {
			lane->supplement = dwarf_image_new_handle(&file->supplement);
			dwarf_setalt(lane->dwarf, lane->supplement);
		}
	}
	return lane->dwarf;
}

/* The points of one lane, by unit. */
struct lane_job {
	const struct dwarf_file *file;
	const struct symbol_table *symbols;
	Dwarf *dwarf;
	placed_list placed;
	struct arena arena;
	const char *missing; /* the first .dwo file that is */
};

static void describe_unit(struct lane_job *lane, Dwarf_Off offset, const point_list *points)
{
	const struct unit_job job = { points->items, points->count, lane->symbols, &lane->arena };
	Dwarf_Die unit, split;

	if (!dwarf_offdie(lane->dwarf, offset, &unit))
		return;
	const char *name = split_name_of(&unit);
	const bool has_split = name && (open_packaged_unit(lane->file, &unit, name, &split) ||
					open_split_unit(lane->file, &unit, name, &split));

	dwarf_unit_describe(&unit, has_split ? &split : &unit, &job);
	if (name && !has_split && !lane->missing)
		lane->missing = arena_strdup(&lane->arena, name);
}

static void describe_lane(void *argument)
{
	struct lane_job *lane = argument;
	point_list batch = { 0 };

	vec_each(placed, &lane->placed) {
		vec_push(&batch, placed->point);
		if (placed + 1 < lane->placed.items + lane->placed.count &&
		    placed[1].unit == placed->unit)
			continue;
		describe_unit(lane, placed->unit, &batch);
		batch.count = 0;
	}
	vec_free(&batch);
}

/* Sorted by unit, and then by address. */
static placed_list place_in_units(struct dwarf_file *file, const struct code_point *points,
				  size_t count, const struct symbol_table *symbols,
				  point_list *nowhere)
{
	placed_list placed = { 0 };
	point_list unlisted = place_points(&file->ranges, points, count, 0, &placed);
	Dwarf_Die unit;

	if (unlisted.count && !file->has_all_units)
		read_unlisted_units(file, symbols);
	*nowhere = place_points(&file->unlisted_ranges, unlisted.items, unlisted.count,
				file->line_bias, &placed);

	vec_free(&unlisted);
	vec_sort_by_key(&placed);
	vec_each(each, &placed)
		if ((each == placed.items || each[-1].unit != each->unit) &&
		    dwarf_offdie(file->main.dwarf, each->unit, &unit)) {
			file->has_met_split_unit |= split_name_of(&unit) != NULL;
			file->walked_bytes += size_of_unit(file->main.dwarf, &unit);
		}
	return placed;
}

const char *dwarf_file_describe(struct dwarf_file *file, const struct code_point *points,
				size_t count, const struct symbol_table *symbols,
				struct arena *arena, struct workers *workers)
{
	point_list nowhere;
	placed_list placed = place_in_units(file, points, count, symbols, &nowhere);
	struct lane_job jobs[LANES] = { 0 };
	const size_t lanes = count_lanes(file);

	vec_each(each, &placed)
		vec_push(&jobs[lane_of(each->unit, lanes)].placed, *each);
	vec_free(&placed);
	vec_free(&nowhere);
	for (size_t i = 0; i < lanes; i++)
		jobs[i] = (struct lane_job){ file,	     symbols, open_lane(file, i),
					     jobs[i].placed, { 0 },   NULL };
	workers_share(workers, describe_lane, jobs, lanes, sizeof(*jobs));
	for (size_t i = 0; i < lanes; i++) {
		arena_adopt(arena, &jobs[i].arena);
		vec_free(&jobs[i].placed);
	}
	return jobs[0].missing;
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
	const size_t lanes = count_lanes(file);
	AUTO(table_free) struct table seen = { 0 };
	Dwarf_Die unit;

	if (!file->has_all_units)
		read_unlisted_units(file, symbols);
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		vec_each(range, lists[i]) {
			vec_push(edges, range->start);
			vec_push(edges, range->end);
			if (table_get(&seen, KEY(range->unit, 0)) ||
			    !dwarf_offdie(open_lane(file, lane_of(range->unit, lanes)), range->unit,
					  &unit))
				continue;
			if (split_name_of(&unit))
				return false;
			table_put(&seen, KEY(range->unit, 0), 1);
			dwarf_unit_add_edges(&unit, edges);
		}
	return !file->line_bias;
}

void dwarf_file_group_by_unit(struct dwarf_file *file, const struct symbol_table *symbols,
			      address_list *addresses)
{
	struct symbol_query unnamed = { 0 };
	point_list points = { 0 }, nowhere;

	vec_each(address, addresses)
		if (address == addresses->items || address[-1] != *address)
			vec_push(&points, { *address, &unnamed });
	vec_free(addresses);
	placed_list placed = place_in_units(file, points.items, points.count, symbols, &nowhere);

	vec_free(&points);
	vec_each(each, &placed)
		vec_push(addresses, each->point.address);
	vec_each(point, &nowhere)
		vec_push(addresses, point->address);
	vec_free(&placed);
	vec_free(&nowhere);
}
