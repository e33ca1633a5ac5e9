#include "cli/options/probes.h"

#include "cli/output/message.h"
#include "decode/symbols/elf/entry_points.h"

#include <unistd.h>

enum {
	MOST_ENTRY_POINTS = 16,
};

/* As the shell would find it, but a file in this directory will do too. */
static char *find_binary(const char *name)
{
	AUTO_FREE char *directories = xstrdup(strchr(name, '/') ? "" : getenv("PATH") ?: "");

	for (char *rest = directories, *directory; (directory = strsep(&rest, ":"));) {
		AUTO_FREE char *path = xasprintf("%s/%s", directory, name);

		if (*directory && access(path, X_OK) == 0)
			return xstrdup(path);
	}
	return xstrdup(name);
}

static void entry_points_free(struct entry_points *points)
{
	vec_free(&points->offsets);
}

static bool add_probe(const char *text, struct sampling_options *sampling, struct arena *arena,
		      struct error *err)
{
	const char *colon = strchr(text, ':');

	if (!colon || colon == text || !colon[1])
		return fail(err, "write it as BINARY:FUNCTION");

	AUTO_FREE char *binary = xstrndup(text, colon - text);
	AUTO_FREE char *path = find_binary(binary);
	AUTO(entry_points_free) struct entry_points points = { 0 };
	const char *file = basename(binary), *function = colon + 1;
	/* The name that `perf probe` would give it. */
	AUTO_FREE char *name = xasprintf("probe_%.*s:%s", (int)strcspn(file, "."), file, function);

	if (!entry_points_find(&points, path, function, err))
		return false;
	if (points.offsets.count > MOST_ENTRY_POINTS)
		return fail(err, "%zu functions have that name; give the symbol of one",
			    points.offsets.count);
	if (points.is_mangled)
		say_warning("an exception or a panic that leaves %s while it is probed ends the "
			    "program",
			    function);
	vec_each(offset, &points.offsets)
		vec_push(&sampling->probes,
			 { arena_strdup(arena, name), arena_strdup(arena, path), *offset });
	return true;
}

bool probes_parse(const struct args *args, struct sampling_options *sampling, struct arena *arena,
		  struct error *err)
{
	for (const struct given_option *probe = NULL; (probe = args_next(args, "probe", probe));)
		if (!add_probe(probe->value, sampling, arena, err))
			return fail_in(err, "--probe %s", probe->value);
	return true;
}
