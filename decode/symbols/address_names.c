#include "decode/symbols/address_names.h"

#include "base/radix_sort.h"
#include "decode/symbols/diagnostics.h"
#include "decode/symbols/dwarf/dwarf_file.h"
#include "decode/symbols/elf/relocate.h"
#include "decode/symbols/names/source_function.h"
#include "decode/symbols/search/find_debug_file.h"

typedef VEC(struct code_point) point_list;

bool object_address(const struct object *object, uint64_t offset, uint64_t *address)
{
	*address = offset + object->bias;
	if (object->spec.kind == OBJECT_KERNEL || object->spec.kind == OBJECT_MODULE)
		return true;
	vec_each(segment, &object->segments) {
		*address = segment->address + (offset - segment->offset);
		if (offset - segment->offset < segment->size)
			return true;
	}
	return false;
}

/* `frame` is left unnamed if no symbol holds the address. Gives the last address like it. */
static uint64_t find_function(struct object *object, uint64_t address, struct symbol_frame *frame)
{
	uint64_t same_through;
	const struct symbol *stub = symbol_table_find(&object->stubs, address, &same_through);
	const struct symbol *symbol =
		stub ?: symbol_table_find(object->symbols, address, &same_through);

	*frame = (struct symbol_frame){ 0 };
	if (stub) {
		name_by_linkage(stub->name, frame, &object->arena);
		frame->function = object_printf(object, "%s@plt", frame->function);
		frame->symbol = object_printf(object, "%s@plt", stub->name);
		if (frame->linkage_name)
			frame->linkage_name = object_printf(object, "%s@plt", frame->linkage_name);
	} else if (symbol && symbol_is_in_module(object->symbols, symbol, object->module)) {
		name_by_symbol(object->symbols, symbol, frame, &object->arena);
	}
	return same_through;
}

static void name_from_symbols(struct object *object, point_list *points)
{
	struct symbol_frame *frame = NULL;
	uint64_t same_through = 0;

	vec_each(point, points) {
		if (!frame || point->address > same_through) {
			frame = arena_alloc(&object->arena, sizeof(*frame));
			same_through = find_function(object, point->address, frame);
		}
		if (frame->function) {
			point->query->frames = frame;
			point->query->frame_count = 1;
		}
	}
}

static void note_incomplete(struct object *object, const char *problem, const char *advice)
{
	const char *reason = object_printf(object, "%s: %s", object->dwarf_source->path, problem);

	diag_note(&object->diags, &diag_debug_info_incomplete, DIAG_NO_OFFSET, "%s", reason);
	if (!object->report.reason) {
		object->report.reason = reason;
		object->report.advice = advice;
	}
}

void object_load_dwarf(struct object *object)
{
	struct found_file supplement = { 0 };
	AUTO_ELF struct elf_file file = { 0 };
	AUTO_ELF struct elf_file shared = { 0 };
	struct error err;

	if (!found_file_open(object->dwarf_source, &file)) {
		error_set(&err, "it changed while it was read");
	} else {
		relocate_text(&file, object->bias);
		if (!object_locate_supplement(object, &file, object->dwarf_source->path,
					      &supplement))
			note_incomplete(object,
					"its dwz file is missing, so inlined calls may be too",
					"pass the directory that holds it with --debug-dir");
		found_file_open(&supplement, &shared);
		object->dwarf = dwarf_file_open(&file, &shared, &err);
	}
	if (!object->dwarf) {
		note_incomplete(object, err.message, "build or install it again");
		object->dwarf_source = NULL;
	}
}

static void add_debug_info(struct object *object, point_list *points)
{
	if (object->dwarf_source && !object->dwarf)
		object_load_dwarf(object);
	if (!object->dwarf)
		return;
	dwarf_file_use_package(object->dwarf, object_locate_package(object));
	const char *missing_unit = dwarf_file_describe(object->dwarf, points->items, points->count,
						       object->symbols, &object->arena);

	if (missing_unit)
		note_incomplete(
			object,
			object_printf(object, "inlined calls are missing without %s", missing_unit),
			"put the .dwo file where it was built, or it or a .dwp package beside the "
			"binary");
	object->report.symbols = "dwarf";
	object->report.source = object->dwarf_source->path;
	dwarf_file_close(object->dwarf);
	object->dwarf = NULL;
}

void object_answer_queries(struct object *object)
{
	point_list points = { 0 };
	uint64_t address;

	if (!object->symbols)
		return;
	vec_each(query, &object->queries)
		if (object_address(object, (*query)->offset, &address))
			vec_push(&points, { address, *query });
	vec_sort_by_key(&points);
	name_from_symbols(object, &points);
	add_debug_info(object, &points);
	vec_free(&points);
}
