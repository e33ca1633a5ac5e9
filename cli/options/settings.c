#include "cli/options/settings.h"

#include "cli/output/progress.h"
#include "cli/source.h"
#include "decode/symbols/search/debuginfod.h"

#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_JOBS = 1024,
	MOST_DEFAULT_JOBS = 16,
	DEFAULT_CACHE_MIB = 1024,
};

const struct option_spec conversion_options[] = {
	{ "no-symbols", 0, NULL, "open no binary; keep call chains as recorded" },
	{ "no-inline", 0, NULL, "function names only: no inlined frames or lines" },
	{ "symfs", 0, "DIR", "look for binaries under DIR" },
	{ "kallsyms", 0, "FILE", "the recorded kernel's /proc/kallsyms" },
	{ "vmlinux", 0, "FILE", "the recorded kernel's image" },
	{ "debug-dir", 0, "DIR", "also look for debug files here; repeatable" },
	{ "buildid-dir", 0, "DIR", "perf's build-id cache (default ~/.debug)" },
	{ "debuginfod", 0, NULL, "fetch what is missing from $DEBUGINFOD_URLS" },
	{ "no-cache", 0, NULL, "do without the names kept in ~/.cache/pconv" },
	{ "jobs", 'j', "N", "use at most N threads (default: one a CPU)" },
	{ 0 },
};

/* A mistyped path would otherwise show only as missing names. */
static bool check_paths(const struct args *args, const char *name, bool wants_directory,
			struct error *err)
{
	for (const struct given_option *use = NULL; (use = args_next(args, name, use));) {
		struct stat status;

		if (stat(use->value, &status) != 0 || access(use->value, R_OK) != 0)
			return fail_errno(err, "--%s %s", name, use->value);
		if (S_ISDIR(status.st_mode) != wants_directory)
			return fail(err, "--%s takes a %s, and %s is not one", name,
				    wants_directory ? "directory" : "file", use->value);
	}
	return true;
}

static bool add_label(struct settings *settings, const char *text, struct error *err)
{
	const char *equals = strchr(text, '=');

	if (!equals || equals == text)
		return fail(err, "--label takes KEY=VALUE, not '%s'", text);
	vec_push(&settings->labels, { xstrndup(text, (size_t)(equals - text)), equals + 1 });

	const struct label *added = &settings->labels.items[settings->labels.count - 1];

	for (const struct label *label = settings->labels.items; label < added; label++)
		if (strcmp(label->key, added->key) == 0)
			return fail(err, "--label %s is given twice", label->key);
	return true;
}

static int64_t default_jobs(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		return MOST_DEFAULT_JOBS; /* more CPUs than the set holds */
	return MIN(CPU_COUNT(&allowed), MOST_DEFAULT_JOBS);
}

static bool parse_cache_size(uint64_t *mib, struct error *err)
{
	const char *text = getenv("PCONV_CACHE_MIB");
	char *end;

	*mib = DEFAULT_CACHE_MIB;
	if (!text || !*text)
		return true;
	*mib = strtoull(text, &end, 10);
	return (!*end && *mib <= UINT32_MAX) ||
	       fail(err, "PCONV_CACHE_MIB takes a whole number of MiB, not '%s'", text);
}

bool settings_parse(struct settings *settings, const struct args *args, struct error *err)
{
	int64_t jobs = default_jobs();
	uint64_t cache_mib;

	*settings = (struct settings){ .wants_symbols = !args_has(args, "no-symbols") };
	if (!args_integer(args, "jobs", 1, MOST_JOBS, &jobs, err) ||
	    !parse_cache_size(&cache_mib, err) || !check_paths(args, "symfs", true, err) ||
	    !check_paths(args, "debug-dir", true, err) ||
	    !check_paths(args, "buildid-dir", true, err) ||
	    !check_paths(args, "kallsyms", false, err) || !check_paths(args, "vmlinux", false, err))
		return false;
	for (const struct given_option *use = NULL; (use = args_next(args, "label", use));)
		if (!add_label(settings, use->value, err))
			return false;
	for (const struct given_option *use = NULL; (use = args_next(args, "debug-dir", use));)
		vec_push(&settings->debug_dirs, use->value);
	if (isatty(STDERR_FILENO))
		debuginfod_on_progress(progress_of_download);
	settings->jobs = (unsigned)jobs;
	settings->symbols = (struct symbol_options){
		.symfs = args_text(args, "symfs"),
		.kallsyms = args_text(args, "kallsyms"),
		.vmlinux = args_text(args, "vmlinux"),
		.build_id_cache = args_text(args, "buildid-dir"),
		.debug_dirs = settings->debug_dirs.items,
		.debug_dir_count = settings->debug_dirs.count,
		.cache_limit = args_has(args, "no-cache") ? 0 : MIB(cache_mib),
		.use_debuginfod = args_has(args, "debuginfod"),
		.skip_debug_info = args_has(args, "no-inline"),
	};
	return true;
}

void settings_free(struct settings *settings)
{
	vec_each(label, &settings->labels)
		free((void *)label->key);
	vec_free(&settings->labels);
	vec_free(&settings->debug_dirs);
}
