#include "decode/symbols/address_names.h"

#include "base/radix_sort.h"
#include "decode/symbols/cache/name_index.h"
#include "decode/symbols/diagnostics.h"
#include "decode/symbols/dwarf/dwarf_file.h"
#include "decode/symbols/elf/relocate.h"
#include "decode/symbols/names/source_function.h"
#include "decode/symbols/search/find_debug_file.h"

#include <math.h>

/* Smaller debug files are read as quickly as the cache, and `perf inject` makes thousands. */
#define SMALLEST_CACHED_FILE KIB(64)
/* Indexing a whole binary costs about this much, so it waits until as much is spent. */
#define EFFORT_BEFORE_INDEXING 4.5

enum {
	/* Bounds the memory for answers. A unit that spans rounds is walked in each. */
	INDEXING_ROUNDS = 32,
};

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

static const char *as_stub(const char *name, struct arena *arena)
{
	AUTO_FREE char *stub = xasprintf("%s@plt", name);

	return arena_strdup(arena, stub);
}

/* `frame` is left unnamed if no symbol holds the address. Gives the last address like it. */
static uint64_t find_function(const struct object *object, uint64_t address,
			      struct symbol_frame *frame, uint64_t *start, struct arena *arena)
{
	uint64_t same_through;
	const struct symbol *stub = symbol_table_find(&object->stubs, address, &same_through);
	const struct symbol *symbol =
		stub ?: symbol_table_find(object->symbols, address, &same_through);

	*frame = (struct symbol_frame){ 0 };
	*start = symbol ? symbol->start : 0;
	if (stub) {
		name_by_linkage(stub->name, frame, arena);
		frame->function = as_stub(frame->function, arena);
		frame->symbol = as_stub(stub->name, arena);
		if (frame->linkage_name)
			frame->linkage_name = as_stub(frame->linkage_name, arena);
	} else if (symbol && symbol_is_in_module(object->symbols, symbol, object->module)) {
		name_by_symbol(object->symbols, symbol, frame, arena);
	}
	return same_through;
}

static void name_from_symbols(const struct object *object, point_list *points, struct arena *arena)
{
	struct symbol_frame *frame = NULL;
	uint64_t start = 0, same_through = 0;

	vec_each(point, points) {
		if (!frame || point->address > same_through) {
			frame = arena_alloc(arena, sizeof(*frame));
			same_through = find_function(object, point->address, frame, &start, arena);
		}
		if (frame->function) {
			point->query->frames = frame;
			point->query->frame_count = 1;
			point->query->has_symbol_offset = true;
			point->query->symbol_offset = (uint32_t)(point->address - start);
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

/* Its change time tells more, but a link from perf's cache or a use by debuginfod moves it. */
static void add_file_facts(struct text *facts, const struct found_file *found,
			   const struct build_id *id)
{
	cache_add_file_facts(facts, &found->status);
	if (!id->size)
		text_add_bytes(facts, &found->status.st_ctim, sizeof(found->status.st_ctim));
}

/* By the files that the search found this time, so one that appears later makes another entry. */
static struct cache_key find_cache_key(const struct object *object, const struct build_id *id)
{
	AUTO(text_free) struct text facts = { 0 };
	/* A module's answers depend on where it was loaded. */
	const bool is_cached =
		object->spec.kind != OBJECT_MODULE && object->symbols == &object->own_symbols &&
		(uint64_t)object->dwarf_source->status.st_size >= SMALLEST_CACHED_FILE;

	text_printf(&facts, "dwarf %s %d %zu %zu", build_id_text(id).hex, object->spec.kind,
		    object->own_symbols.symbols.count, object->stubs.symbols.count);
	add_file_facts(&facts, &object->code, id);
	add_file_facts(&facts, &object->debug, id);
	add_file_facts(&facts, &object->supplement, id);
	return cache_key_for(&facts, is_cached ? object->symbolizer->options->cache_limit : 0);
}

void object_prepare_dwarf(struct object *object)
{
	AUTO_ELF struct elf_file file = { 0 };

	if (!found_file_open(object->dwarf_source, &file))
		return;
	const struct build_id id = elf_file_build_id(&file);

	if (!object_locate_supplement(object, &file, object->dwarf_source->path,
				      &object->supplement))
		note_incomplete(object, "its dwz file is missing, so inlined calls may be too",
				"pass the directory that holds it with --debug-dir");
	object->cached_names = find_cache_key(object, &id);
}

void object_load_dwarf(struct object *object)
{
	AUTO_ELF struct elf_file file = { 0 };
	AUTO_ELF struct elf_file shared = { 0 };
	struct error err;

	if (!found_file_open(object->dwarf_source, &file) ||
	    (object->supplement.path && !found_file_open(&object->supplement, &shared))) {
		error_set(&err, "it changed while it was read");
	} else {
		relocate_text(&file, object->bias);
		object->dwarf = dwarf_file_open(&file, &shared, &err);
	}
	if (!object->dwarf) {
		note_incomplete(object, err.message, "build or install it again");
		object->dwarf_source = NULL;
	}
}

static void add_symbol_edges(const struct symbol_table *table, address_list *edges)
{
	vec_each(symbol, &table->symbols) {
		vec_push(edges, symbol->start);
		vec_push(edges, symbol->start + symbol->size);
	}
}

static void index_addresses(const struct object *object, const uint64_t *addresses, size_t count,
			    struct name_index *index)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct symbol_query *queries = arena_alloc(&arena, count * sizeof(*queries));
	point_list points = { 0 };

	for (size_t i = 0; i < count; i++)
		vec_push(&points, { addresses[i], &queries[i] });
	vec_sort_by_key(&points);
	name_from_symbols(object, &points, &arena);
	dwarf_file_describe(object->dwarf, points.items, points.count, object->symbols, &arena,
			    object->symbolizer->workers);
	name_index_add(index, points.items, points.count);
	vec_free(&points);
}

/* Asks at each address where the answer can change, so it says what any query would be told. */
static bool keep_whole_index(const struct object *object)
{
	AUTO(name_index_free) struct name_index index = { 0 };
	address_list edges = { 0 };

	if (dwarf_file_size(object->dwarf) > object->cached_names.limit ||
	    !dwarf_file_add_edges(object->dwarf, object->symbols, &edges)) {
		vec_free(&edges);
		return false;
	}
	add_symbol_edges(object->symbols, &edges);
	add_symbol_edges(&object->stubs, &edges);
	vec_sort_by_key(&edges);
	dwarf_file_group_by_unit(object->dwarf, object->symbols, &edges);
	const size_t step = edges.count / INDEXING_ROUNDS + 1;

	for (size_t done = 0; done < edges.count; done += step)
		index_addresses(object, edges.items + done, MIN(step, edges.count - done), &index);
	vec_free(&edges);
	name_index_make_whole(&index);
	return name_index_write(&index, &object->cached_names);
}

/* A binary that is seen once costs only its answers. One that keeps coming gets a whole index. */
static void keep_answers(const struct object *object, const point_list *points,
			 double earlier_effort)
{
	const double effort = dwarf_file_effort(object->dwarf);
	const size_t uses_ahead = MAX(object->symbolizer->options->other_inputs, (size_t)1);
	AUTO(name_index_free)
	struct name_index index = { .summary.effort = earlier_effort + effort };

	if (earlier_effort > 0 &&
	    earlier_effort + effort * (double)uses_ahead >= EFFORT_BEFORE_INDEXING) {
		if (keep_whole_index(object))
			return;
		index.summary.effort = -INFINITY;
	}
	name_index_add(&index, points->items, points->count);
	name_index_write(&index, &object->cached_names);
}

static void describe_from_dwarf(struct object *object, point_list *points, double earlier_effort)
{
	if (!object->dwarf)
		object_load_dwarf(object);
	if (!object->dwarf)
		return;
	dwarf_file_use_package(object->dwarf, object_locate_package(object));
	const char *missing_unit =
		dwarf_file_describe(object->dwarf, points->items, points->count, object->symbols,
				    &object->arena, object->symbolizer->workers);

	if (missing_unit)
		note_incomplete(
			object,
			object_printf(object, "inlined calls are missing without %s", missing_unit),
			"put the .dwo file where it was built, or it or a .dwp package beside the "
			"binary");
	if (object->cached_names.limit && !dwarf_file_has_met_split_unit(object->dwarf))
		keep_answers(object, points, earlier_effort);
}

static void add_debug_info(struct object *object, point_list *points)
{
	struct name_index index = { 0 };

	pthread_mutex_lock(cache_lock_of(&object->cached_names));
	const bool is_known =
		name_index_read(&index, &object->cached_names) &&
		name_index_describe(&index, points->items, points->count, &object->arena);

	name_index_free(&index);
	if (!is_known)
		describe_from_dwarf(object, points, index.summary.effort);
	dwarf_file_close(object->dwarf);
	object->dwarf = NULL;
	pthread_mutex_unlock(cache_lock_of(&object->cached_names));
	if (object->dwarf_source) {
		object->report.symbols = "dwarf";
		object->report.source = object->dwarf_source->path;
	}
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
	name_from_symbols(object, &points, &object->arena);
	if (object->dwarf_source)
		add_debug_info(object, &points);
	vec_free(&points);
}
