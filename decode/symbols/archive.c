#include "decode/symbols/archive.h"

#include "base/file.h"
#include "base/file_copy.h"
#include "decode/symbols/jit/jit.h"
#include "decode/symbols/object_state.h"
#include "decode/symbols/search/build_id_paths.h"
#include "decode/symbols/search/find_debug_file.h"

#include <unistd.h>

#define ROOT "/root"
#define KALLSYMS "/kallsyms"
#define VMLINUX "/vmlinux"

static void fail_to_open(struct archive *archive, const char *source)
{
	error_set(&archive->err, "cannot copy %s: it has changed, or is not a regular file",
		  source);
	archive->has_failed = true;
}

/* `place` starts with a slash. */
static void add_open_file(struct archive *archive, int fd, const char *place)
{
	AUTO_FREE char *path = xasprintf("%s%s", archive->directory, place);

	if (archive->has_failed || !file_path_stays_inside(place) || access(path, F_OK) == 0)
		return;
	archive->has_failed = !file_copy(fd, path, &archive->err);
	archive->files++;
}

static void add_file(struct archive *archive, const char *source, const char *place)
{
	AUTO_CLOSE const int fd = file_open_regular(source);

	if (fd < 0)
		fail_to_open(archive, source);
	else
		add_open_file(archive, fd, place);
}

static char *place_of_code(const struct object_spec *spec)
{
	if (spec->kind == OBJECT_KERNEL)
		return xstrdup(VMLINUX);
	if (spec->build_id.size)
		return build_id_path(ROOT, &spec->build_id, "");

	const char *deleted = strstr(spec->path, " (deleted)");

	return xasprintf(ROOT "/%.*s",
			 (int)(deleted ? (size_t)(deleted - spec->path) : strlen(spec->path)),
			 spec->path);
}

static char *place_of_debug(const struct found_file *found, const struct elf_file *file)
{
	const struct build_id id = elf_file_build_id(file);

	return id.size ? build_id_path(ROOT, &id, ".debug")
		       : xasprintf(ROOT "/%s", basename(found->path));
}

/* Gives whether it refers to a dwz file that was found. */
static bool add_elf(struct archive *archive, struct object *object, const struct found_file *found,
		    struct found_file *supplement)
{
	AUTO_ELF struct elf_file file = { 0 };

	if (!found->path)
		return false;
	if (!found_file_open(found, &file)) {
		fail_to_open(archive, found->path);
		return false;
	}

	AUTO_FREE char *place = found == &object->code ? place_of_code(&object->spec)
						       : place_of_debug(found, &file);

	add_open_file(archive, file.fd, place);
	return supplement && object_locate_supplement(object, &file, found->path, supplement);
}

/* Split DWARF, which is looked for beside the binary. */
static void add_package(struct archive *archive, const struct object *object)
{
	AUTO_FREE char *package = xasprintf("%s.dwp", object->code.path ?: object->spec.path);
	AUTO_FREE char *binary = place_of_code(&object->spec);
	AUTO_FREE char *place = xasprintf("%s.dwp", binary);

	if (access(package, R_OK) == 0)
		add_file(archive, package, place);
}

static void add_jit(struct archive *archive, const struct object *object)
{
	const char *source = jit_report(object->jit).source, *dump = object->spec.jitdump_path;

	if (!source)
		return;

	AUTO_FREE char *place = dump && strstr(basename(source), basename(dump))
					? xasprintf(ROOT "/%s", basename(dump))
					: xasprintf(ROOT "/perf-%d.map", object->spec.pid);

	add_file(archive, source, place);
}

void archive_add_object(struct archive *archive, struct object *object)
{
	const struct found_file *const files[] = { &object->code, &object->debug };
	const struct object_report *report = &object->report;

	if (object->jit) {
		add_jit(archive, object);
		return;
	}
	/* For want of a better one, a cached copy of the binary serves as its debug file. */
	const bool is_copy = object->code.status.st_size == object->debug.status.st_size &&
			     object->debug.path && strcmp(basename(object->debug.path), "elf") == 0;

	for (size_t i = 0; i < COUNT_OF(files) - is_copy; i++) {
		struct found_file supplement = { 0 };

		if (add_elf(archive, object, files[i], &supplement))
			add_elf(archive, object, &supplement, NULL);
	}
	if (object->spec.kind == OBJECT_FILE)
		add_package(archive, object);
	/* A list that is in the recording has a name in brackets. */
	if (report->source && strcmp(report->symbols, "kallsyms") == 0 && report->source[0] != '[')
		add_file(archive, report->source, KALLSYMS);
}

static void offer(const char **option, const char *input, const char *place, struct arena *arena)
{
	AUTO_FREE char *path = xasprintf("%s%s", input, place);

	if (!*option && access(path, F_OK) == 0)
		*option = arena_strdup(arena, path);
}

void archive_offer_places(const char *input, struct symbol_options *options, struct arena *arena)
{
	offer(&options->symfs, input, ROOT, arena);
	offer(&options->kallsyms, input, KALLSYMS, arena);
	offer(&options->vmlinux, input, VMLINUX, arena);
}
