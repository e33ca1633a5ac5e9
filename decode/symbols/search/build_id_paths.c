#include "decode/symbols/search/build_id_paths.h"

char *build_id_path(const char *root, const struct build_id *id, const char *ending)
{
	const struct build_id_text text = build_id_text(id);

	return xasprintf("%s/.build-id/%.2s/%s%s", root, text.hex, text.hex + 2, ending);
}

char *cached_file_path(const struct symbolizer *symbolizer, const struct build_id *id,
		       const char *kind)
{
	struct stat status;

	if (!symbolizer->cache || !id->size)
		return NULL;
	AUTO_FREE char *entry = build_id_path(symbolizer->cache, id, "");

	/* An old cache links to the file itself; a newer one, to a directory. */
	if (stat(entry, &status) == 0 && S_ISREG(status.st_mode))
		return xstrdup(entry);
	return xasprintf("%s/%s", entry, kind);
}
