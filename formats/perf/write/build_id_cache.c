/*
 * A file lies at CACHE/PATH/ID/KIND. CACHE/.build-id/XX/REST, where XX and REST make up the id,
 * is a relative link to its directory.
 */
#include "formats/perf/write/build_id_cache.h"

#include "base/file_copy.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>

char *build_id_cache_default(void)
{
	const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");

	if (chosen)
		return xstrdup(chosen);
	return home ? xasprintf("%s/.debug", home) : NULL;
}

static char *hex_of(const struct build_id *id)
{
	struct text hex = { 0 };

	for (size_t i = 0; i < id->size; i++)
		text_printf(&hex, "%02x", id->bytes[i]);
	return hex.chars;
}

static char *link_of(const char *cache, const char *hex)
{
	return xasprintf("%s/.build-id/%.2s/%s", cache, hex, hex + 2);
}

bool build_id_cache_has(const char *cache, const struct cache_entry *entry)
{
	AUTO_FREE char *hex = hex_of(&entry->id);
	AUTO_FREE char *link = link_of(cache, hex);
	AUTO_FREE char *file = xasprintf("%s/%s", link, entry->kind);

	/* An old perf linked to the file itself. */
	return access(file, F_OK) == 0 || (errno == ENOTDIR && access(link, F_OK) == 0);
}

bool build_id_cache_add(const char *cache, const struct cache_entry *entry, int fd,
			struct error *err)
{
	AUTO_FREE char *hex = hex_of(&entry->id);
	AUTO_FREE char *link = link_of(cache, hex);
	const char *path = file_path_stays_inside(entry->path) ? entry->path : "unnamed";
	AUTO_FREE char *place = xasprintf("%s/%s", path + strspn(path, "/"), hex);
	AUTO_FREE char *target = xasprintf("../../%s", place);
	const bool is_linked = access(link, F_OK) == 0;
	AUTO_FREE char *file = is_linked ? xasprintf("%s/%s", link, entry->kind)
					 : xasprintf("%s/%s/%s", cache, place, entry->kind);

	if (!file_copy(fd, file, err))
		return false;
	if (is_linked)
		return true;
	unlink(link); /* it may lead nowhere */
	return file_make_parents(link, err) && (symlink(target, link) == 0 || errno == EEXIST ||
						fail_errno(err, "cannot make %s", link));
}
