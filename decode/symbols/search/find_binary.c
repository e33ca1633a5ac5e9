#include "decode/symbols/search/find_binary.h"

#include "decode/symbols/diagnostics.h"
#include "decode/symbols/kernel/kernel_image.h"
#include "decode/symbols/search/build_id_paths.h"
#include "decode/symbols/search/debuginfod.h"
#include "decode/symbols/search/find_debug_file.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

static const char memfd_prefix[] = "/memfd:";
static const char deleted_suffix[] = " (deleted)";

enum trust {
	GUESSED,   /* a place where it might be: a wrong file there is not worth a word */
	RECORDED,  /* its own path */
	TRUSTED,   /* the user's choice, or known to be right */
	REQUESTED, /* the user named this very file */
};

static void keep_code(struct search *search, const char *path, const struct elf_file *file)
{
	const struct build_id id = elf_file_build_id(file);

	found_file_set(search->object, &search->object->code, path, file);
	search->code_has_dwarf = elf_file_has_dwarf(file) && elf_file_has_symtab(file);
	search_read_debug_link(search, file);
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

/* The file is used all the same. */
static void note_doubt(struct object *object, const struct diag_kind *kind, const char *path,
		       const char *why)
{
	object->report.reason = object_printf(object, "%s: %s", path, why);
	object->report.advice = "to have it checked, " ADVICE_RECORD_BUILD_IDS;
	diag_note(&object->diags, kind, DIAG_NO_OFFSET, "%s", object->report.reason);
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
	/* A recording may give one build id for "[vdso]", though 32-bit programs have their own. */
	if (object->spec.kind == OBJECT_VDSO &&
	    object->spec.is_32_bit != (gelf_getclass(file->elf) == ELFCLASS32))
		return false;
	if (verdict <= VERDICT_REPLACED && object->spec.kind == OBJECT_KERNEL &&
	    !kernel_place_image(object, file, &why))
		verdict = VERDICT_OTHER_FILE;
	switch (verdict) {
	case VERDICT_SAME:
		return true;
	case VERDICT_VOUCHED:
		/* The vdso and the kernel's image have checks of their own. */
		if (object->spec.kind == OBJECT_FILE || object->spec.kind == OBJECT_MODULE)
			note_doubt(object, &diag_binary_unverified, path, why.message);
		return true;
	case VERDICT_REPLACED:
		/* A copy elsewhere has another inode as a matter of course. */
		if (trust == RECORDED)
			note_doubt(object, &diag_binary_replaced, path, why.message);
		return true;
	case VERDICT_LIKELY:
		if (trust == GUESSED)
			return false;
		note_doubt(object, &diag_binary_unverified, path, why.message);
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
			search_keep_debug(search, path, &file);
	}
}

/* Frees the path, which may be NULL. */
static void try_guess(struct search *search, char *path)
{
	if (path)
		try_code(search, GUESSED, "%s", path);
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

/* A memfd's name need not be that of the file that filled it, so only a build id can tell. */
static void try_every_file(struct search *search, const char *directory)
{
	DIR *listing = opendir(directory);

	if (!listing)
		return;
	for (const struct dirent *entry; !search->object->code.path && (entry = readdir(listing));)
		try_code(search, GUESSED, "%s/%s", directory, entry->d_name);
	closedir(listing);
}

static void try_memfd_source(struct search *search, const char *name)
{
	const struct symbolizer *symbolizer = search->symbolizer;

	if (symbolizer->symfs)
		try_code(search, TRUSTED, "%s/%s", symbolizer->symfs, name);
	if (!search->id.size)
		return;
	try_code(search, GUESSED, "%s", name);
	for (size_t i = 0; i < symbolizer->options->debug_dir_count; i++)
		try_every_file(search, symbolizer->options->debug_dirs[i]);
	if (symbolizer->symfs)
		try_every_file(search, symbolizer->symfs);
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
	if (strncmp(search->path, memfd_prefix, strlen(memfd_prefix)) == 0)
		try_memfd_source(search, search->path + strlen(memfd_prefix));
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
	if (search->id.size)
		try_code(search, GUESSED, OWN_VDSO);
	else if (search->symbolizer->origin.kernel == LIKENESS_SAME)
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
	try_guess(search,
		  cached_file_path(symbolizer, &search->id, kind == OBJECT_VDSO ? "vdso" : "elf"));
	vec_each(root, &symbolizer->debug_roots) {
		try_guess(search, build_id_path(*root, &search->id, ""));
		try_code(search, GUESSED, "%s/%s", *root, basename(search->path));
	}
	if (symbolizer->has_debuginfod && !search->object->code.path)
		try_guess(search, debuginfod_fetch(search->object, &search->id, OBJECT_FILE_CODE));
}

static const char *symfs_advice(const struct search *search)
{
	return object_printf(search->object,
			     "put the recorded binary at DIR%s and pass --symfs DIR",
			     search->path[0] == '/' ? search->path : "/PATH");
}

static void explain_absent_code(const struct search *search)
{
	struct object_report *report = &search->object->report;

	report->reason = "only its debug file was found, which has neither PLT stubs nor .eh_frame";
	report->advice = symfs_advice(search);
}

static void explain_absence(const struct search *search)
{
	struct object *object = search->object;
	struct object_report *report = &object->report;
	const struct diag_kind *refusal = search->refusal;

	report->reason = search->reason ?: debuginfod_failure(object) ?: object_printf(object, "%s was not found", search->path);
	if (object->spec.kind == OBJECT_VDSO) {
		report->reason =
			object->spec.is_32_bit && sizeof(void *) == sizeof(uint64_t)
				? "32-bit programs have a vdso of their own, which was not found"
				: "nothing shows that this kernel's vdso is the recorded one";
		report->advice =
			"convert on the recorded machine, or copy its build-id cache (perf "
			"archive) and pass --buildid-dir";
	} else if (refusal == &diag_binary_unverified || refusal == &diag_binary_mismatch) {
		report->advice =
			"pass --symfs DIR with the recorded binary under DIR, or --symfs / "
			"if you know this file to be the same";
	} else {
		report->advice = symfs_advice(search);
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
		search_find_debug(&search);
	}
	if (!object->code.path && !object->debug.path)
		explain_absence(&search);
	else if (!object->code.path && object->spec.kind == OBJECT_FILE && !object->report.reason)
		explain_absent_code(&search);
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
