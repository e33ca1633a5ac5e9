#include "decode/symbols/jit/renamed_maps.h"

#include "decode/symbols/jit/jit.h"

#include <dirent.h>
#include <fnmatch.h>

static const struct diag_kind matched_by_address = { "jit_map_matched_by_address", SEVERITY_INFO };

/* Sampled code for which no file was found. */
struct nameless {
	struct object *object;
	const char *map; /* one that fits */
	bool is_in_doubt;
};

struct matcher {
	struct symbolizer *symbolizer;
	VEC(struct nameless) nameless;
	struct table seen; /* files that were tried or have an owner */
};

/* False if it is not there. */
static bool is_new_file(struct matcher *matcher, const char *path, struct stat *status)
{
	if (stat(path, status) != 0 ||
	    table_get(&matcher->seen, KEY(status->st_dev, status->st_ino)))
		return false;
	table_put(&matcher->seen, KEY(status->st_dev, status->st_ino), 1);
	return true;
}

/* Addresses are randomised, so the map of an unrelated process lists next to none of them. */
static bool fits(const struct jit *map, const struct object *object)
{
	size_t listed = 0;

	vec_each(query, &object->queries)
		listed += jit_lists_code(map, (*query)->offset, 0);
	return 2 * listed >= object->queries.count;
}

/* Processes that were forked from one another do share addresses, and then nothing is sure. */
static void try_map(struct matcher *matcher, const char *path)
{
	AUTO(diags_free) struct diags ignored = { 0 };
	struct jit *map = jit_load_map(path, matcher->symbolizer->info, &ignored);
	struct nameless *first = NULL;

	vec_each(code, &matcher->nameless) {
		if (!fits(map, code->object))
			continue;
		first = first ?: code;
		if (code->map)
			code->is_in_doubt = true;
		if (code->object->spec.pid != first->object->spec.pid)
			code->is_in_doubt = first->is_in_doubt = true;
		code->map = arena_strdup(&code->object->arena, path);
	}
	jit_free(map);
}

/* A map that the user did not point to must not be older than the recording. */
static void try_directory(struct matcher *matcher, const char *directory, bool is_trusted)
{
	DIR *listing = opendir(directory);
	struct stat status;

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		if (fnmatch("perf-[0-9]*.map*", entry->d_name, 0) != 0)
			continue;
		AUTO_FREE char *path = xasprintf("%s/%s", directory, entry->d_name);

		if (is_new_file(matcher, path, &status) &&
		    (is_trusted ||
		     origin_was_written_lately(&matcher->symbolizer->origin, &status)))
			try_map(matcher, path);
	}
	closedir(listing);
}

static void assign(struct symbolizer *symbolizer, const struct nameless *code)
{
	struct object *object = code->object;

	if (code->is_in_doubt) {
		jit_explain(object->jit,
			    object_printf(object,
					  "%s may be its map from a pid namespace, but another map "
					  "or process has the same addresses",
					  code->map),
			    object_printf(object,
					  "copy its map to DIR/perf-%d.map and pass --symfs DIR",
					  object->spec.pid));
		return;
	}
	jit_free(object->jit);
	object->jit = jit_load_map(code->map, symbolizer->info, symbolizer->diags);
	diag_note(symbolizer->diags, &matched_by_address, DIAG_NO_OFFSET,
		  "pid %d has no map under its own number; its names come from %s, which lists the "
		  "addresses that it ran",
		  object->spec.pid, code->map);
}

void renamed_maps_assign(struct symbolizer *symbolizer)
{
	struct matcher matcher = { .symbolizer = symbolizer };
	struct stat status;

	vec_each(each, &symbolizer->objects) {
		struct object *object = *each;
		const char *source = object->jit ? jit_report(object->jit).source : NULL;

		if (source)
			is_new_file(&matcher, source, &status);
		else if (object->jit && object->queries.count)
			vec_push(&matcher.nameless, { .object = object });
	}
	if (matcher.nameless.count && symbolizer->symfs) {
		AUTO_FREE char *below = xasprintf("%s/tmp", symbolizer->symfs);

		try_directory(&matcher, symbolizer->symfs, true);
		try_directory(&matcher, below, true);
	}
	if (matcher.nameless.count && symbolizer->origin.host == LIKENESS_SAME)
		try_directory(&matcher, "/tmp", false);
	vec_each(code, &matcher.nameless)
		if (code->map)
			assign(symbolizer, code);
	vec_free(&matcher.nameless);
	table_free(&matcher.seen);
}
