#include "decode/symbols/search/search.h"

void found_file_set(struct object *object, struct found_file *found, const char *path,
		    const struct elf_file *file)
{
	*found = (struct found_file){ arena_strdup(&object->arena, path), file->status };
}

bool found_file_open(const struct found_file *found, struct elf_file *file)
{
	const struct stat *then = &found->status, *now = &file->status;

	if (!found->path || !elf_file_open(file, found->path))
		return false;
	if (now->st_dev == then->st_dev && now->st_ino == then->st_ino &&
	    now->st_size == then->st_size && now->st_mtim.tv_sec == then->st_mtim.tv_sec &&
	    now->st_mtim.tv_nsec == then->st_mtim.tv_nsec)
		return true;
	elf_file_close(file);
	return false;
}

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
