/* The search for an object's binary and debug file. docs/symbols.md gives the order. */
#include "base/cursor.h"
#include "base/file.h"
#include "decode/symbols/debuginfod.h"
#include "decode/symbols/findings.h"
#include "decode/symbols/object.h"

#include <dirent.h>
#include <errno.h>
#include <libdeflate.h>
#include <limits.h>
#include <unistd.h>

enum {
	CRC_CHUNK_SIZE = 64 * 1024,
};

static const char deleted_suffix[] = " (deleted)";

enum trust {
	GUESSED,   /* a place where it might be: a wrong file there is not worth a word */
	RECORDED,  /* its own path */
	TRUSTED,   /* the user's choice, or known to be right */
	REQUESTED, /* the user named this very file */
};

struct search {
	struct object *object;
	const struct symbolizer *symbolizer;
	const char *path;   /* as recorded, less any " (deleted)" */
	struct build_id id; /* as recorded, or else the binary's own */
	bool code_has_dwarf, debug_has_dwarf;
	const char *link_name; /* from .gnu_debuglink */
	uint32_t link_crc;
	/* The first file that was there, but would not do. */
	const struct diag_kind *refusal;
	const char *reason;
};

static void keep(struct object *object, struct found_file *found, const char *path,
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

static void read_debug_link(struct search *search, const struct elf_file *file)
{
	const Elf_Data *link = elf_file_bytes(file, ".gnu_debuglink");

	if (!link || link->d_size <= sizeof(search->link_crc))
		return;
	const size_t crc_at = link->d_size - sizeof(search->link_crc);

	search->link_name = arena_strndup(&search->object->arena, link->d_buf, crc_at);
	search->link_crc = load_u32((const char *)link->d_buf + crc_at, elf_file_is_swapped(file));
}

static void keep_debug(struct search *search, const char *path, const struct elf_file *file)
{
	const bool has_dwarf = elf_file_has_dwarf(file);

	if (!has_dwarf && (search->object->debug.path || !elf_file_has_symtab(file)))
		return;
	keep(search->object, &search->object->debug, path, file);
	search->debug_has_dwarf = has_dwarf;
}

static void keep_code(struct search *search, const char *path, const struct elf_file *file)
{
	const struct build_id id = elf_file_build_id(file);

	keep(search->object, &search->object->code, path, file);
	search->code_has_dwarf = elf_file_has_dwarf(file) && elf_file_has_symtab(file);
	read_debug_link(search, file);
	if (id.size)
		search->id = id;
}

static void refuse(struct search *search, enum trust trust, const struct diag_kind *kind,
		   const char *path, const char *why)
{
	if (trust == REQUESTED)
		diag_note(&search->object->diags, &diag_symbol_option_unusable, DIAG_NO_OFFSET,
			  "--vmlinux %s is not used: %s", path, why);
	if (trust == GUESSED || search->refusal)
		return;
	search->refusal = kind;
	search->reason = object_printf(search->object, "%s: %s", path, why);
}

static const char *open_failure(int number)
{
	if (number == EINVAL)
		return "it is not a regular file";
	return number == ENOEXEC ? "it is not an ELF file" : strerror(number);
}

static bool passes(struct search *search, enum trust trust, const char *path,
		   const struct elf_file *file)
{
	struct object *object = search->object;
	struct error why;
	enum verdict verdict = origin_judge_file(&search->symbolizer->origin, &object->spec, file,
						 trust >= TRUSTED, &why);

	if (verdict <= VERDICT_LIKELY && elf_file_is_cut_short(file)) {
		refuse(search, trust, &diag_binary_unreadable, path, "it is cut short");
		return false;
	}
	if (verdict == VERDICT_SAME && object->spec.kind == OBJECT_KERNEL &&
	    !kernel_place_image(object, file, &why))
		verdict = VERDICT_OTHER_FILE;
	switch (verdict) {
	case VERDICT_SAME:
		return true;
	case VERDICT_LIKELY:
		if (trust == GUESSED)
			return false;
		object->report.reason = object_printf(object, "%s: %s", path, why.message);
		object->report.advice = "record with --buildid-mmap to have it checked";
		diag_note(&object->diags, &diag_binary_unverified, DIAG_NO_OFFSET, "%s",
			  object->report.reason);
		return true;
	case VERDICT_UNPROVEN:
		refuse(search, trust, &diag_binary_unverified, path, why.message);
		break;
	case VERDICT_OTHER_FILE:
		refuse(search, trust, &diag_binary_mismatch, path, why.message);
		break;
	case VERDICT_OTHER_BUILD:
		refuse(search, trust, &diag_build_id_mismatch, path, why.message);
		break;
	}
	return false;
}

PRINTF_LIKE(3, 4)
static void try_code(struct search *search, enum trust trust, const char *format, ...)
{
	AUTO_ELF struct elf_file file = { 0 };
	va_list args;

	if (search->object->code.path)
		return;
	va_start(args, format);
	AUTO_FREE char *path = xvasprintf(format, args);

	va_end(args);
	if (!elf_file_open(&file, path)) {
		if (trust == REQUESTED || (errno != ENOENT && errno != ENOTDIR))
			refuse(search, trust, &diag_binary_unreadable, path, open_failure(errno));
	} else if (passes(search, trust, path, &file)) {
		if (elf_file_has_code(&file))
			keep_code(search, path, &file);
		else if (!search->debug_has_dwarf)
			keep_debug(search, path, &file);
	}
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
		keep_debug(search, path, &file);
}

static char *build_id_path(const char *root, const struct build_id *id, const char *ending)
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

/* Tries a path from the heap, if there is one, as that kind of file, and frees it. */
static void try_owned(struct search *search, enum object_file which, char *path)
{
	if (path && which == OBJECT_FILE_CODE)
		try_code(search, GUESSED, "%s", path);
	else if (path)
		try_debug(search, "%s", path);
	free(path);
}

/* A process that still runs holds its files open, even deleted ones. */
static void try_live_process(struct search *search)
{
	const int32_t pid = search->object->spec.pid;
	const size_t length = strlen(search->path);
	char target[PATH_MAX];

	try_code(search, GUESSED, "/proc/%d/root%s", pid, search->path);
	try_code(search, GUESSED, "/proc/%d/exe", pid);
	AUTO_FREE char *maps_path = xasprintf("/proc/%d/map_files", pid);
	DIR *maps = search->object->code.path ? NULL : opendir(maps_path);

	if (!maps)
		return;
	for (const struct dirent *map; !search->object->code.path && (map = readdir(maps));)
		if (readlinkat(dirfd(maps), map->d_name, target, sizeof(target)) >=
			    (ssize_t)length &&
		    memcmp(target, search->path, length) == 0)
			try_code(search, GUESSED, "%s/%s", maps_path, map->d_name);
	closedir(maps);
}

static void try_recorded_path(struct search *search)
{
	const struct object_spec *spec = &search->object->spec;
	const bool is_deleted = strcmp(search->path, spec->path) != 0;

	if (search->path[0] != '/')
		return;
	if (search->symbolizer->symfs)
		try_code(search, TRUSTED, "%s%s", search->symbolizer->symfs, search->path);
	/* What has taken a deleted file's place is another file, unless its build id says not. */
	if (!is_deleted || spec->build_id.size)
		try_code(search, RECORDED, "%s", search->path);
	if (spec->pid > 0 && !search->object->code.path)
		try_live_process(search);
}

static void try_kernel_images(struct search *search)
{
	static const char *const places[][2] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	const struct symbolizer *symbolizer = search->symbolizer;
	const char *release = symbolizer->origin.release;

	try_recorded_path(search);
	for (size_t i = 0; release && i < COUNT_OF(places); i++) {
		if (symbolizer->symfs)
			try_code(search, TRUSTED, "%s%s%s%s", symbolizer->symfs, places[i][0],
				 release, places[i][1]);
		if (search->id.size)
			try_code(search, GUESSED, "%s%s%s", places[i][0], release, places[i][1]);
	}
}

static void try_own_vdso(struct search *search)
{
	const bool is_same_width =
		search->object->spec.is_32_bit == (sizeof(void *) < sizeof(uint64_t));

	if (search->id.size)
		try_code(search, GUESSED, OWN_VDSO);
	else if (is_same_width && search->symbolizer->origin.kernel == LIKENESS_SAME)
		try_code(search, TRUSTED, OWN_VDSO);
}

static void find_code(struct search *search)
{
	const struct symbolizer *symbolizer = search->symbolizer;
	const enum object_kind kind = search->object->spec.kind;

	if (kind == OBJECT_KERNEL)
		try_kernel_images(search);
	else if (kind == OBJECT_VDSO)
		try_own_vdso(search);
	else
		try_recorded_path(search);
	if (!search->id.size || search->object->code.path)
		return;
	try_owned(search, OBJECT_FILE_CODE,
		  cached_file_path(symbolizer, &search->id, kind == OBJECT_VDSO ? "vdso" : "elf"));
	vec_each(root, &symbolizer->debug_roots) {
		try_owned(search, OBJECT_FILE_CODE, build_id_path(*root, &search->id, ""));
		try_code(search, GUESSED, "%s/%s", *root, basename(search->path));
	}
	if (symbolizer->has_debuginfod && !search->object->code.path)
		try_owned(search, OBJECT_FILE_CODE,
			  debuginfod_fetch(&search->id, OBJECT_FILE_CODE));
}

static int directory_length(const char *path)
{
	return (int)(basename(path) - path);
}

static void try_debug_root(struct search *search, const char *root)
{
	const char *path = search->path;

	if (search->id.size)
		try_owned(search, OBJECT_FILE_DEBUG, build_id_path(root, &search->id, ".debug"));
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

static void find_debug(struct search *search)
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
	try_owned(search, OBJECT_FILE_DEBUG, cached_file_path(symbolizer, &search->id, "debug"));
	/* The binary may have been stripped since perf cached it. */
	try_owned(search, OBJECT_FILE_DEBUG, cached_file_path(symbolizer, &search->id, "elf"));
	if (object->spec.pid > 0 && search->id.size) {
		AUTO_FREE char *root = xasprintf("/proc/%d/root/usr/lib/debug", object->spec.pid);

		try_owned(search, OBJECT_FILE_DEBUG, build_id_path(root, &search->id, ".debug"));
	}
	if (symbolizer->has_debuginfod && search->id.size && needs_debug(search))
		try_owned(search, OBJECT_FILE_DEBUG,
			  debuginfod_fetch(&search->id, OBJECT_FILE_DEBUG));
}

static void explain_absence(const struct search *search)
{
	struct object *object = search->object;
	struct object_report *report = &object->report;
	const struct diag_kind *refusal = search->refusal;

	report->reason = search->reason ?: object_printf(object, "%s was not found", search->path);
	if (object->spec.kind == OBJECT_VDSO) {
		report->reason = "nothing shows that this kernel's vdso is the recorded one";
		report->advice =
			"convert on the recorded machine, or copy its build-id cache (perf "
			"archive) and pass --buildid-dir";
	} else if (refusal == &diag_binary_unverified || refusal == &diag_binary_mismatch) {
		report->advice =
			"pass --symfs DIR with the recorded binary under DIR, or --symfs / "
			"if you know this file to be the same";
	} else {
		report->advice = object_printf(
			object, "put the recorded binary at DIR%s and pass --symfs DIR",
			search->path[0] == '/' ? search->path : "/PATH");
	}
	if (refusal == &diag_build_id_mismatch || refusal == &diag_binary_mismatch)
		report->symbols = "mismatch";
	if (refusal)
		diag_note(&object->diags, refusal, DIAG_NO_OFFSET, "no names from %s",
			  search->reason);
}

static const char *without_deleted_suffix(struct object *object)
{
	const char *path = object->spec.path;
	const size_t length = strlen(path), suffix_length = sizeof(deleted_suffix) - 1;

	if (length < suffix_length || strcmp(path + length - suffix_length, deleted_suffix) != 0)
		return path;
	return arena_strndup(&object->arena, path, length - suffix_length);
}

static void search_for_files(struct object *object)
{
	const struct symbol_options *options = object->symbolizer->options;
	struct search search = {
		.object = object,
		.symbolizer = object->symbolizer,
		.path = without_deleted_suffix(object),
		.id = object->spec.build_id,
	};

	if (object->spec.kind == OBJECT_KERNEL && options->vmlinux)
		try_code(&search, REQUESTED, "%s", options->vmlinux);
	/* --kallsyms goes before any image but one that was named. */
	if (object->spec.kind != OBJECT_KERNEL || !options->kallsyms) {
		find_code(&search);
		find_debug(&search);
	}
	if (!object->code.path && !object->debug.path)
		explain_absence(&search);
}

void object_locate(struct object *object)
{
	pthread_mutex_lock(&object->search_lock);
	if (!object->is_located && object->spec.kind != OBJECT_ANONYMOUS)
		search_for_files(object);
	object->is_located = true;
	pthread_mutex_unlock(&object->search_lock);
}

int object_open_file(struct object *object, enum object_file which)
{
	AUTO_ELF struct elf_file file = { 0 };

	object_locate(object);
	if (!found_file_open(which == OBJECT_FILE_CODE ? &object->code : &object->debug, &file))
		return -1;
	return elf_file_detach(&file);
}

/* Frees the path, which may be NULL. */
static void try_supplement(struct object *object, const struct build_id *wanted, char *path,
			   struct found_file *supplement)
{
	AUTO_ELF struct elf_file file = { 0 };

	if (path && !supplement->path && elf_file_open(&file, path)) {
		const struct build_id id = elf_file_build_id(&file);

		if (build_id_equal(&id, wanted))
			keep(object, supplement, path, &file);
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
		try_supplement(object, &id, debuginfod_fetch(&id, OBJECT_FILE_DEBUG), supplement);
	return supplement->path != NULL;
}
