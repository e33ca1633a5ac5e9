#include "decode/symbols/symbols.h"

#include "base/workers.h"
#include "decode/symbols/address_names.h"
#include "decode/symbols/archive.h"
#include "decode/symbols/diagnostics.h"
#include "decode/symbols/dwarf/dwarf_file.h"
#include "decode/symbols/jit/jit.h"
#include "decode/symbols/jit/renamed_maps.h"
#include "decode/symbols/kernel/choose_kallsyms.h"
#include "decode/symbols/object_symbols.h"
#include "decode/symbols/search/debuginfod.h"
#include "decode/symbols/search/find_binary.h"
#include "formats/perf/write/build_id_cache.h"

/* Debug files beyond this total are not opened ahead of their queries, to bound memory. */
#define EARLY_DWARF_BUDGET MIB(32)

static const char system_debug_root[] = "/usr/lib/debug";

static const char *keep_text(struct arena *arena, char *text)
{
	const char *kept = arena_strdup(arena, text);

	free(text);
	return kept;
}

static const char *cache_directory(struct symbolizer *symbolizer)
{
	AUTO_FREE char *usual = build_id_cache_default();

	return symbolizer->options->build_id_cache
		       ?: usual ? arena_strdup(&symbolizer->arena, usual)
				: NULL;
}

static void choose_places(struct symbolizer *symbolizer)
{
	const struct symbol_options *options = symbolizer->options;
	struct arena *arena = &symbolizer->arena;

	symbolizer->cache = cache_directory(symbolizer);
	for (size_t i = 0; i < options->debug_dir_count; i++)
		vec_push(&symbolizer->debug_roots, options->debug_dirs[i]);
	if (options->symfs) {
		size_t length = strlen(options->symfs);

		while (length && options->symfs[length - 1] == '/')
			length--;
		symbolizer->symfs = arena_strndup(arena, options->symfs, length);
		vec_push(&symbolizer->debug_roots,
			 keep_text(arena, xasprintf("%s%s", symbolizer->symfs, system_debug_root)));
		vec_push(&symbolizer->debug_roots, symbolizer->symfs);
	}
	vec_push(&symbolizer->debug_roots, system_debug_root);
}

static void check_debuginfod(struct symbolizer *symbolizer)
{
	const struct symbol_options *options = symbolizer->options;
	struct error err;

	symbolizer->has_debuginfod = options->use_debuginfod && debuginfod_is_usable(&err);
	if (options->use_debuginfod && !symbolizer->has_debuginfod)
		diag_note(symbolizer->diags, &diag_symbol_option_unusable, DIAG_NO_OFFSET,
			  "--debuginfod is not used: %s", err.message);
}

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

struct symbolizer *symbolizer_new(const struct symbol_options *options,
				  const struct perf_info *info, struct workers *workers,
				  struct diags *diags)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct symbolizer *symbolizer = xcalloc(1, sizeof(*symbolizer));

	pthread_once(&once, start_libelf);
	symbolizer->options = options;
	symbolizer->info = info;
	symbolizer->diags = diags;
	symbolizer->workers = workers;
	for (size_t i = 0; i < KALLSYMS_PLACES; i++)
		pthread_mutex_init(&symbolizer->kallsyms[i].lock, NULL);
	choose_places(symbolizer);
	check_debuginfod(symbolizer);
	return symbolizer;
}

static void object_free(struct object *object)
{
	if (object->jit)
		jit_free(object->jit);
	dwarf_file_close(object->dwarf);
	symbol_table_free(&object->own_symbols);
	symbol_table_free(&object->stubs);
	vec_free(&object->segments);
	vec_free(&object->queries);
	diags_free(&object->diags);
	arena_free(&object->arena);
	pthread_mutex_destroy(&object->search_lock);
	free(object);
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	workers_stop(symbolizer->workers);
	vec_each(object, &symbolizer->objects)
		object_free(*object);
	for (size_t i = 0; i < KALLSYMS_PLACES; i++) {
		struct shared_kallsyms *shared = &symbolizer->kallsyms[i];

		kallsyms_free(&shared->content);
		free(shared->path);
		free(shared->failure);
		pthread_mutex_destroy(&shared->lock);
	}
	vec_free(&symbolizer->objects);
	vec_free(&symbolizer->debug_roots);
	arena_free(&symbolizer->arena);
	free(symbolizer);
}

static void answer_task(void *object)
{
	object_answer_queries(object);
}

/* An object is resolved once it is loaded and has its queries, whichever comes last. */
static bool is_last_to_arrive(struct object *object)
{
	return atomic_fetch_sub(&object->awaited, 1) == 1;
}

static bool may_open_dwarf_early(const struct object *object)
{
	const uint64_t size = (uint64_t)object->dwarf_source->status.st_size;

	/* One big file, whose inflating would else be waited for, unless other inputs have theirs.
	 */
	if (size > EARLY_DWARF_BUDGET)
		return !object->symbolizer->options->other_inputs &&
		       !atomic_exchange(&object->symbolizer->has_early_giant, true);
	return atomic_fetch_add(&object->symbolizer->early_dwarf_bytes, size) + size <=
	       EARLY_DWARF_BUDGET;
}

static void load_task(void *argument)
{
	struct object *object = argument;
	const enum object_kind kind = object->spec.kind;

	object_locate(object);
	object_load_elf(object);
	/* A module's file places only its .text, while kallsyms places all of its code. */
	if (kind == OBJECT_MODULE || (kind == OBJECT_KERNEL && !object->symbols))
		object_load_kallsyms(object);
	if (object->symbolizer->options->skip_debug_info)
		object->dwarf_source = NULL;
	if (object->dwarf_source)
		object_prepare_dwarf(object);
	if (object->dwarf_source && !cache_has(&object->cached_names) &&
	    may_open_dwarf_early(object))
		object_load_dwarf(object);
	if (is_last_to_arrive(object))
		object_answer_queries(object);
}

static struct object_spec copy_spec(const struct object_spec *spec, struct arena *arena)
{
	struct object_spec copy = *spec;

	copy.path = arena_strdup(arena, spec->path ?: "");
	copy.name = arena_strdup(arena, spec->name && *spec->name ? spec->name : "[unknown]");
	copy.base_symbol = spec->base_symbol ? arena_strdup(arena, spec->base_symbol) : NULL;
	copy.jitdump_path = spec->jitdump_path ? arena_strdup(arena, spec->jitdump_path) : NULL;
	copy.build_id = build_id_unpadded(spec->build_id);
	return copy;
}

static struct object *object_new(struct symbolizer *symbolizer, const struct object_spec *spec)
{
	struct object *object = xcalloc(1, sizeof(*object));

	/* Not sooner: a pipe's header arrives as records. */
	if (!symbolizer->objects.count)
		origin_init(&symbolizer->origin, symbolizer->info,
			    symbolizer->options->recording_ended_by_ns, &symbolizer->arena);
	object->symbolizer = symbolizer;
	object->spec = copy_spec(spec, &object->arena);
	object->index = (uint32_t)symbolizer->objects.count;
	object->report.symbols = "missing";
	atomic_init(&object->awaited, 2);
	pthread_mutex_init(&object->search_lock, NULL);
	return object;
}

struct object_layout symbolizer_layout(struct symbolizer *symbolizer,
				       const struct object_spec *spec)
{
	struct object *object = object_new(symbolizer, spec);
	const struct object_layout layout = object_layout(object);

	object_free(object);
	return layout;
}

struct object *symbolizer_add(struct symbolizer *symbolizer, const struct object_spec *spec)
{
	struct object *object = object_new(symbolizer, spec);

	vec_push(&symbolizer->objects, object);
	if (spec->kind == OBJECT_ANONYMOUS)
		object->jit = jit_load(&object->spec, symbolizer->options, symbolizer->info,
				       symbolizer->diags);
	else
		workers_submit(symbolizer->workers, load_task, object);
	return object;
}

bool object_changes_over_time(struct object *object)
{
	return object->jit && jit_changes_over_time(object->jit);
}

uint32_t object_code_version(struct object *object, uint64_t offset, uint64_t time)
{
	return object->jit ? jit_code_version(object->jit, offset, time) : 0;
}

bool object_lists_code(struct object *object, uint64_t offset, uint64_t time)
{
	return object->jit && jit_lists_code(object->jit, offset, time);
}

static void collect_diagnostics(struct symbolizer *symbolizer)
{
	vec_each(object, &symbolizer->objects)
		vec_each(entry, &(*object)->diags.entries)
			diag_note(symbolizer->diags, entry->kind, DIAG_NO_OFFSET, "%s",
				  entry->message);
}

void symbolizer_resolve(struct symbolizer *symbolizer, struct symbol_query *queries, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		queries[i].frames = NULL;
		queries[i].frame_count = 0;
		if (queries[i].object)
			vec_push(&queries[i].object->queries, &queries[i]);
	}
	vec_each(object, &symbolizer->objects)
		if (!(*object)->jit && is_last_to_arrive(*object))
			workers_submit(symbolizer->workers, answer_task, *object);
	renamed_maps_assign(symbolizer);
	vec_each(object, &symbolizer->objects)
		if ((*object)->jit)
			vec_each(query, &(*object)->queries)
				jit_resolve((*object)->jit, *query);
	workers_finish(symbolizer->workers);
	collect_diagnostics(symbolizer);
	vec_each(object, &symbolizer->objects)
		if (symbolizer->options->archive)
			archive_add_object(symbolizer->options->archive, *object);
}

struct object_report object_report(const struct object *object)
{
	struct object_report report = object->jit ? jit_report(object->jit) : object->report;

	if (object->spec.kind == OBJECT_KERNEL || object->spec.kind == OBJECT_MODULE)
		return report; /* its offsets are not those of a file */
	vec_each(segment, &object->segments) {
		const uint64_t bias = segment->address - segment->offset;

		report.has_link_bias =
			segment == object->segments.items || bias == report.link_bias;
		report.link_bias = bias;
		if (!report.has_link_bias)
			break;
	}
	return report;
}
