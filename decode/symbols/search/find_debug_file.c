#include "decode/symbols/search/find_debug_file.h"

#include "base/cursor.h"
#include "base/file.h"
#include "decode/symbols/diagnostics.h"
#include "decode/symbols/kernel/kernel_image.h"
#include "decode/symbols/search/build_id_paths.h"
#include "decode/symbols/search/debuginfod.h"

#include <libdeflate.h>

enum {
	CRC_CHUNK_SIZE = 64 * 1024,
};

void search_read_debug_link(struct search *search, const struct elf_file *file)
{
	const Elf_Data *link = elf_file_bytes(file, ".gnu_debuglink");

	if (!link || link->d_size <= sizeof(search->link_crc))
		return;
	const size_t crc_at = link->d_size - sizeof(search->link_crc);

	search->link_name = arena_strndup(&search->object->arena, link->d_buf, crc_at);
	search->link_crc = load_u32((const char *)link->d_buf + crc_at, elf_file_is_swapped(file));
}

void search_keep_debug(struct search *search, const char *path, const struct elf_file *file)
{
	const bool has_dwarf = elf_file_has_dwarf(file);

	if (!has_dwarf && (search->object->debug.path || !elf_file_has_symtab(file)))
		return;
	found_file_set(search->object, &search->object->debug, path, file);
	search->debug_has_dwarf = has_dwarf;
}

static bool has_crc(int fd, uint32_t expected)
{
	uint8_t chunk[CRC_CHUNK_SIZE];
	uint32_t crc = 0;
	ssize_t got;

	for (uint64_t at = 0; (got = file_read_at(fd, chunk, sizeof(chunk), at)) > 0; at += got)
		crc = libdeflate_crc32(crc, chunk, (size_t)got);
	return crc == expected;
}

static bool needs_debug(const struct search *search)
{
	return !search->code_has_dwarf && !search->debug_has_dwarf;
}

PRINTF_LIKE(2, 3) static void try_debug(struct search *search, const char *format, ...)
{
	struct object *object = search->object;
	AUTO_ELF struct elf_file file = { 0 };
	struct error why;
	va_list args;

	if (!needs_debug(search))
		return;
	va_start(args, format);
	AUTO_FREE char *path = xvasprintf(format, args);

	va_end(args);
	if (!elf_file_open(&file, path) || (file.status.st_ino == object->code.status.st_ino &&
					    file.status.st_dev == object->code.status.st_dev))
		return;
	const struct build_id id = elf_file_build_id(&file);

	if (search->id.size && id.size ? !build_id_equal(&id, &search->id)
				       : !search->link_name || !has_crc(file.fd, search->link_crc))
		diag_note(&object->diags, &diag_debug_file_mismatch, DIAG_NO_OFFSET,
			  "%s belongs to another build of %s", path, object->spec.name);
	else if (object->spec.kind != OBJECT_KERNEL || kernel_place_image(object, &file, &why))
		search_keep_debug(search, path, &file);
}

/* Frees the path, which may be NULL. */
static void try_guess(struct search *search, char *path)
{
	if (path)
		try_debug(search, "%s", path);
	free(path);
}

static int directory_length(const char *path)
{
	return (int)(basename(path) - path);
}

static void try_debug_root(struct search *search, const char *root)
{
	const char *path = search->path;

	if (search->id.size)
		try_guess(search, build_id_path(root, &search->id, ".debug"));
	if (search->link_name) {
		try_debug(search, "%s%.*s%s", root, directory_length(path), path,
			  search->link_name);
		try_debug(search, "%s/%s", root, search->link_name);
	}
	if (search->id.size && path[0] == '/') {
		try_debug(search, "%s%s.debug", root, path);
		try_debug(search, "%s%s", root, path);
		try_debug(search, "%s/%s.debug", root, basename(path));
		try_debug(search, "%s/%s", root, basename(path));
	}
}

static void try_debug_link_beside(struct search *search, const char *path)
{
	if (!search->link_name)
		return;
	try_debug(search, "%.*s%s", directory_length(path), path, search->link_name);
	try_debug(search, "%.*s.debug/%s", directory_length(path), path, search->link_name);
}

void search_find_debug(struct search *search)
{
	const struct symbolizer *symbolizer = search->symbolizer;
	const struct object *object = search->object;

	if (object->code.path) {
		try_debug_link_beside(search, object->code.path);
		if (strcmp(object->code.path, search->path) != 0)
			try_debug_link_beside(search, search->path);
	}
	vec_each(root, &symbolizer->debug_roots)
		try_debug_root(search, *root);
	try_guess(search, cached_file_path(symbolizer, &search->id, "debug"));
	/* The binary may have been stripped since perf cached it. */
	try_guess(search, cached_file_path(symbolizer, &search->id, "elf"));
	if (object->spec.pid > 0 && search->id.size) {
		AUTO_FREE char *root = xasprintf("/proc/%d/root/usr/lib/debug", object->spec.pid);

		try_guess(search, build_id_path(root, &search->id, ".debug"));
	}
	if (symbolizer->has_debuginfod && search->id.size && needs_debug(search))
		try_guess(search, debuginfod_fetch(search->object, &search->id, OBJECT_FILE_DEBUG));
}

/* Frees the path, which may be NULL. */
static void try_supplement(struct object *object, const struct build_id *wanted, char *path,
			   struct found_file *supplement)
{
	AUTO_ELF struct elf_file file = { 0 };

	if (path && !supplement->path && elf_file_open(&file, path)) {
		const struct build_id id = elf_file_build_id(&file);

		if (build_id_equal(&id, wanted))
			found_file_set(object, supplement, path, &file);
	}
	free(path);
}

bool object_locate_supplement(struct object *object, const struct elf_file *file, const char *path,
			      struct found_file *supplement)
{
	const struct symbolizer *symbolizer = object->symbolizer;
	const Elf_Data *link = elf_file_bytes(file, ".gnu_debugaltlink");
	const char *name = link ? link->d_buf : NULL;
	const char *name_end = link ? memchr(name, '\0', link->d_size) : NULL;

	if (!name_end)
		return !link;
	const struct build_id id = build_id_from(name_end + 1, link->d_size - strlen(name) - 1);
	const char *below_root = strstr(name, ".dwz/") ?: basename(name);
	AUTO_FREE char *real = realpath(path, NULL);

	if (name[0] == '/' && symbolizer->symfs)
		try_supplement(object, &id, xasprintf("%s%s", symbolizer->symfs, name), supplement);
	if (name[0] == '/')
		try_supplement(object, &id, xstrdup(name), supplement);
	else if (real)
		try_supplement(object, &id, xasprintf("%.*s%s", directory_length(real), real, name),
			       supplement);
	vec_each(root, &symbolizer->debug_roots) {
		try_supplement(object, &id, build_id_path(*root, &id, ".debug"), supplement);
		try_supplement(object, &id, xasprintf("%s/%s", *root, below_root), supplement);
	}
	if (symbolizer->has_debuginfod && id.size && !supplement->path)
		try_supplement(object, &id, debuginfod_fetch(object, &id, OBJECT_FILE_DEBUG),
			       supplement);
	return supplement->path != NULL;
}

static const char *package_at(struct object *object, const char *root, const char *binary)
{
	AUTO_FREE char *path = xasprintf("%s%s%s.dwp", root, *root ? "/" : "", binary);
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode)
		       ? arena_strdup(&object->arena, path)
		       : NULL;
}

/* Nothing needs checking here, since each unit is looked up by its id. */
const char *object_locate_package(struct object *object)
{
	const char *const beside[] = { object->code.path, object->debug.path, object->spec.path };
	const char *path = NULL;

	vec_each(root, &object->symbolizer->debug_roots)
		path = path ?: package_at(object, *root, object->spec.path) ?: package_at(object, *root, object->spec.name);
	for (size_t i = 0; i < COUNT_OF(beside); i++)
		if (!path && beside[i])
			path = package_at(object, "", beside[i]);
	return path;
}
