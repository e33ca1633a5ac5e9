#include "decode/symbols/kernel/choose_kallsyms.h"

#include "base/file.h"
#include "decode/symbols/cache/kernel_lists.h"
#include "decode/symbols/diagnostics.h"
#include "decode/symbols/kernel/kernel_image.h"
#include "decode/symbols/search/build_id_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A map this large ends at no symbol, but at the modules, the top of memory or pconv's own bound.
 */
#define LARGEST_KERNEL MIB(256)

static const char kallsyms_advice[] =
	"on the recorded machine, before it reboots, save /proc/kallsyms as root and pass it with "
	"--kallsyms; or pass --vmlinux";

static enum likeness compare_running_kernel(const struct object *object)
{
	const struct origin *origin = &object->symbolizer->origin;

	return object->spec.kind == OBJECT_KERNEL
		       ? origin_compare_kernel(origin, &object->spec.build_id)
		       : origin->kernel;
}

static bool is_known_to_be_running(const struct object *object)
{
	return compare_running_kernel(object) == LIKENESS_SAME;
}

/* To be freed; NULL when there is nothing to try. */
static char *kallsyms_path(const struct object *object, enum kallsyms_place place)
{
	const struct symbolizer *symbolizer = object->symbolizer;
	const struct build_id *id = &symbolizer->origin.kernel_id;

	switch (place) {
	case KALLSYMS_GIVEN:
		return symbolizer->options->kallsyms ? xstrdup(symbolizer->options->kallsyms)
						     : NULL;
	case KALLSYMS_EMBEDDED:
		return symbolizer->origin.kallsyms ? xstrdup("[recording]") : NULL;
	case KALLSYMS_CACHED:
		if (object->spec.kind == OBJECT_KERNEL && object->spec.build_id.size)
			id = &object->spec.build_id;
		return cached_file_path(symbolizer, id, "kallsyms");
	default:
		return compare_running_kernel(object) == LIKENESS_OTHER ? NULL
									: xstrdup("/proc/kallsyms");
	}
}

static int open_list(const struct symbolizer *symbolizer, enum kallsyms_place place)
{
	const char *path = symbolizer->kallsyms[place].path, *text = symbolizer->origin.kallsyms;

	if (place == KALLSYMS_EMBEDDED)
		return memory_file(text, strlen(text));
	/* The user's own file may be a pipe, as in --kallsyms <(ssh host cat /proc/kallsyms). */
	return place == KALLSYMS_GIVEN ? open(path, O_RDONLY | O_CLOEXEC) : file_open_regular(path);
}

static bool read_list(struct kallsyms *kallsyms, int fd, enum kallsyms_place place,
		      uint64_t cache_limit, struct error *err)
{
	if (place == KALLSYMS_LIVE)
		return kernel_list_read_live(kallsyms, fd, cache_limit, err);
	if (place == KALLSYMS_CACHED)
		return kernel_list_read_saved(kallsyms, fd, cache_limit, err);
	return kallsyms_read(kallsyms, fd, err);
}

static void read_shared(struct symbolizer *symbolizer, enum kallsyms_place place)
{
	struct shared_kallsyms *shared = &symbolizer->kallsyms[place];
	AUTO_CLOSE const int fd = open_list(symbolizer, place);
	struct error err;

	if (fd < 0)
		shared->failure = xstrdup(strerror(errno));
	else if (!read_list(&shared->content, fd, place, symbolizer->options->cache_limit, &err))
		shared->failure = xstrdup(err.message);
}

/* NULL when there is nothing to try. */
static const struct shared_kallsyms *get_shared(struct object *object, enum kallsyms_place place)
{
	struct shared_kallsyms *shared = &object->symbolizer->kallsyms[place];
	AUTO_FREE char *path = kallsyms_path(object, place);

	if (!path || (place == KALLSYMS_CACHED && access(path, F_OK) != 0))
		return NULL;
	pthread_mutex_lock(&shared->lock);
	if (!shared->path) {
		shared->path = xstrdup(path);
		read_shared(object->symbolizer, place);
	}
	pthread_mutex_unlock(&shared->lock);
	return strcmp(shared->path, path) == 0 ? shared : NULL;
}

/* perf ends the kernel's map at _etext, at _edata or where the first module starts. */
static bool ends_alike(const struct object_spec *spec, const struct kallsyms *kallsyms,
		       uint64_t base)
{
	const struct symbol *text_end = symbol_table_named(&kallsyms->table, "_etext");
	const struct symbol *data_end = symbol_table_named(&kallsyms->table, "_edata");
	const uint64_t end = base + spec->size;

	vec_each(module, &kallsyms->modules)
		if (module->code_start - end < KERNEL_PAGE)
			return true;
	return (text_end && text_end->start == end) || (data_end && data_end->start == end);
}

/* With no address to go by, only a list from the recorded boot is right. */
static bool fits_hidden_kernel(struct object *object, enum kallsyms_place place, struct error *why)
{
	const struct origin *origin = &object->symbolizer->origin;

	object->bias = 0;
	if (place == KALLSYMS_GIVEN || place == KALLSYMS_EMBEDDED ||
	    (place == KALLSYMS_LIVE && is_known_to_be_running(object) &&
	     origin->host == LIKENESS_SAME && origin_may_be_this_boot(origin)))
		return true;
	return fail(why, "the recording lacks the kernel's address, so this may be another boot's");
}

static bool fits_kernel(struct object *object, enum kallsyms_place place,
			const struct kallsyms *kallsyms, struct error *why)
{
	const struct object_spec *spec = &object->spec;
	const struct symbol *base = symbol_table_named(&kallsyms->table, kernel_base_symbol(spec));

	if (!spec->base)
		return fits_hidden_kernel(object, place, why);
	if (!base)
		return fail(why, "it has no symbol %s", kernel_base_symbol(spec));
	if (place == KALLSYMS_LIVE) {
		const bool has_id =
			spec->build_id.size || object->symbolizer->origin.kernel_id.size;

		if (!has_id && base->start != spec->base)
			return fail(why, "the kernel was at another address, so this is another "
					 "boot, and no build id shows that it is the same kernel");
		if (!is_known_to_be_running(object) && !ends_alike(spec, kallsyms, base->start))
			return fail(why, "nothing in the recording shows that this is its kernel");
	}
	return kernel_place_at(object, base->start, why);
}

static bool is_loaded_module_another_build(const struct object_spec *spec)
{
	AUTO_FREE char *path = xasprintf("/sys/module/%.*s/notes/.note.gnu.build-id",
					 (int)strcspn(spec->name + 1, "]/"), spec->name + 1);

	for (char *dash = path;
	     (dash = memchr(dash, '-', (size_t)(strstr(path, "/notes/") - dash)));)
		*dash = '_';
	const struct build_id loaded = build_id_in_notes_file(path);

	return spec->build_id.size && loaded.size && !build_id_equal(&loaded, &spec->build_id);
}

/* Modules move one by one, so a list fits only if it has this one where it was recorded. */
static bool fits_module(struct object *object, enum kallsyms_place place,
			const struct kallsyms *kallsyms, struct error *why)
{
	const struct object_spec *spec = &object->spec;
	const uint32_t number = kallsyms_find_module(kallsyms, spec->name);

	if (!number)
		return fail(why, "it does not list the module %s", spec->name);
	if (kallsyms->modules.items[number - 1].code_start - spec->base >= KERNEL_PAGE)
		return fail(why, "it has %s at another address, so it is from another boot or load",
			    spec->name);
	if (place == KALLSYMS_LIVE && is_loaded_module_another_build(spec))
		return fail(why, "the loaded %s has another build id than was recorded",
			    spec->name);
	object->module = number;
	object->bias = spec->base;
	return true;
}

/* Whether the functions of a module's file start where the kernel has some. */
static bool is_placed_alike(const struct symbol_table *own, const struct symbol_table *listed)
{
	vec_each(symbol, &own->symbols)
		if (!symbol->is_unsized && !symbol_table_at(listed, symbol->start))
			return false;
	return true;
}

static void accept_list(struct object *object, enum kallsyms_place place,
			const struct shared_kallsyms *shared)
{
	const struct kallsyms *kallsyms = &shared->content;

	object->symbols = &kallsyms->table;
	if (!is_placed_alike(&object->own_symbols, object->symbols))
		object->dwarf_source = NULL;
	object->report = (struct object_report){ .symbols = "kallsyms", .source = shared->path };
	if (object->spec.kind != OBJECT_KERNEL)
		return;
	if (!object->spec.base && place != KALLSYMS_EMBEDDED) {
		object->report.reason = "the recording lacks the kernel's address: the names are "
					"right only if the list is from the recorded boot";
		object->report.advice = "record as root, or with kernel.kptr_restrict=0";
	}
	if (kallsyms->bad_line_count)
		diag_note(&object->diags, &diag_kallsyms_bad_line, DIAG_NO_OFFSET,
			  "%s: skipped %zu lines that are not ADDRESS TYPE NAME, from line %zu",
			  shared->path, kallsyms->bad_line_count, kallsyms->first_bad_line);
}

/* Nothing in a list says which kernel it is from, but the kernel's size can give it away. */
static void check_given_size(struct object *object, const struct shared_kallsyms *shared)
{
	const struct object_spec *spec = &object->spec;

	if (!spec->base || !spec->size || spec->size >= LARGEST_KERNEL ||
	    !symbol_table_named(&shared->content.table, "_etext") ||
	    ends_alike(spec, &shared->content, object->bias))
		return;
	object->report.reason = object_printf(
		object,
		"%s lists a kernel of another size than was recorded, so its names may be wrong",
		shared->path);
	object->report.advice = kallsyms_advice;
	diag_note(&object->diags, &diag_kallsyms_doubtful, DIAG_NO_OFFSET, "%s",
		  object->report.reason);
}

/* Gives the reason for refusing the list, or NULL if it was accepted. */
static const char *try_list(struct object *object, enum kallsyms_place place,
			    const struct shared_kallsyms *shared)
{
	const bool is_kernel = object->spec.kind == OBJECT_KERNEL;
	struct error why;

	if (shared->failure) {
		error_set(&why, "%s", shared->failure);
	} else if ((is_kernel ? fits_kernel : fits_module)(object, place, &shared->content, &why)) {
		accept_list(object, place, shared);
		if (place == KALLSYMS_GIVEN && is_kernel)
			check_given_size(object, shared);
		return NULL;
	}
	if (place == KALLSYMS_GIVEN && is_kernel)
		diag_note(&object->diags, &diag_symbol_option_unusable, DIAG_NO_OFFSET,
			  "--kallsyms %s is not used: %s", shared->path, why.message);
	return object_printf(object, "%s: %s", shared->path, why.message);
}

/* Adds to what the search for its file reported. */
static void explain_module(struct object *object, const char *reason)
{
	struct object_report *report = &object->report;

	if (object->symbols)
		return;
	if (reason)
		report->reason = object_printf(object, "%s; %s", report->reason, reason);
	report->advice =
		object_printf(object, "pass --kallsyms with a copy from the recorded boot, or %s",
			      report->advice);
}

void object_load_kallsyms(struct object *object)
{
	const struct diag_kind *kind = &diag_kernel_mismatch;
	const char *reason = NULL;

	for (enum kallsyms_place place = 0; place < KALLSYMS_PLACES; place++) {
		const struct shared_kallsyms *shared = get_shared(object, place);
		const char *refusal = shared ? try_list(object, place, shared) : NULL;

		if (shared && !refusal)
			return;
		if (refusal && !reason) {
			reason = refusal;
			kind = shared->failure ? &diag_kallsyms_unusable : &diag_kernel_mismatch;
		}
	}
	if (object->spec.kind == OBJECT_MODULE) {
		explain_module(object, reason);
		return;
	}
	if (!object->symbolizer->options->vmlinux || reason)
		object->report.reason = reason ?: "it was recorded on another kernel than this one";
	object->report.symbols = kind == &diag_kernel_mismatch ? "mismatch" : "missing";
	object->report.advice = kallsyms_advice;
	diag_note(&object->diags, kind, DIAG_NO_OFFSET, "no names for the kernel: %s",
		  object->report.reason);
}
