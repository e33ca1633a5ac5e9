#include "analyze/export/export.h"

#include "analyze/export/fleet/fleet.h"
#include "analyze/export/timeline/exports.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/options/filters.h"
#include "cli/output/message.h"
#include "cli/reports/notes.h"
#include "cli/source.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* In the order of the words of --to. */
enum format {
	TO_FOLDED,
	TO_PPROF,
	TO_HTML,
	TO_FLEET,
	TO_PERFETTO,
	TO_FIREFOX,
};

static bool export_perfetto_and_advise(struct export_job *job, struct error *err)
{
	AUTO(text_free) struct text note = { 0 };

	if (!export_perfetto(job, &note, err))
		return false;
	if (note.length)
		say_note("%s", note.chars);
	return true;
}

static bool (*const exporters[])(struct export_job *job, struct error *err) = {
	[TO_FOLDED] = export_folded,   [TO_PPROF] = export_pprof,
	[TO_HTML] = export_page,       [TO_PERFETTO] = export_perfetto_and_advise,
	[TO_FIREFOX] = export_firefox,
};

static const struct option_spec export_options[] = {
	{ "to", 0, "folded|pprof|html|fleet|perfetto|firefox", "the format to write" },
	{ "output", 'o', "PATH", "write here (default: standard output)" },
	{ "event", 'e', "EVENT", "only this event (default: the first; for pprof and html, all)" },
	WEIGHT_OPTION,
	{ "base", 0, "SOURCE", "for html: show what changed since this profile" },
	{ "base-recording", 0, "WHICH", "as --recording, for the base alone" },
	{ "label", 0, "KEY=VALUE", "for fleet: label a SOURCE that is a recording; repeatable" },
	{ 0 },
};

/* Standard output, a pipe or device that is written as it is, or a staged file. */
struct output {
	const char *name;
	const char *base; /* a second source, or NULL */
	int fd, stream_fd;
	struct staged_file file;
};

static void output_free(struct output *output)
{
	close_at_scope_end(&output->stream_fd);
	staged_file_discard(&output->file);
}

static bool open_file(struct output *output, const char *path, char *source, struct error *err)
{
	AUTO_FREE char *target = file_link_target(path);
	struct stat status;

	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return fail(err, "%s is a directory; give -o the name of a file", path);
	if (output->base && destination_is_input(path, output->base))
		return fail(err, "%s is the base; choose another -o", path);
	if (!destination_is_input(path, source) && db_is_sqlite_file(path))
		return fail(err, "%s is a database, and no export replaces one; choose another -o",
			    path);
	if (!destination_check(path, LAND_REPLACE, &source, 1, err))
		return false;
	path = target ? target : path;
	const mode_t mode =
		destination_mode(path, source) & destination_mode(path, output->base ?: source);

	if (!staged_file_open(&output->file, path, mode, err))
		return false;
	output->fd = output->file.fd;
	return true;
}

static bool output_open(struct output *output, const char *path, char *source, struct error *err)
{
	struct stat status;

	if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
		return true;
	if (!*path)
		return fail(err, "-o needs the name of a file, or - for standard output");
	output->name = path;
	if (stat(path, &status) != 0 || !(S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)) ||
	    destination_is_input(path, source))
		return open_file(output, path, source, err);
	output->fd = output->stream_fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return output->fd >= 0 || fail_errno(err, "cannot write %s", path);
}

static bool output_commit(struct output *output, struct error *err)
{
	return !output->file.path || (staged_file_close(&output->file, err) &&
				      staged_file_commit(&output->file, true, err));
}

static bool say_about(const struct export_job *job, const char *source, struct error *err)
{
	struct selection *selection = job->selection;

	say_what_is_selected(selection, source);
	say_what_filters_miss(selection, source);
	if (!job->has_weight) {
		say_note("%s: the export holds no samples", source);
		say_why_nothing_is_selected(selection, source);
	}
	if (job->has_overflowed)
		say_warning("%s: impossible weights add up to more than %" PRId64
			    ", and were cut off there",
			    source, INT64_MAX);
	return say_what_spoils(selection, source, err);
}

/* "--comm nginx --from 1s" */
static void add_filters_as_typed(struct text *words, const struct args *args)
{
	for (const struct option_spec *spec = filter_options; spec->name; spec++)
		for (const struct given_option *use = NULL;
		     (use = args_next(args, spec->name, use));)
			text_printf(words, "%s--%s %s", words->length ? " " : "", spec->name,
				    use->value);
}

/* What --base names. The filters apply to it too. */
struct base {
	sqlite3 *db;
	struct filters filters; /* shares its lists with the source's */
	struct selection selection;
};

static void base_close(struct base *base)
{
	selection_free(&base->selection);
	sqlite3_close_v2(base->db);
}

static bool base_open(struct base *base, const struct args *args, const struct filters *filters,
		      struct error *err)
{
	AUTO_FREE char *path = xstrdup(args_text(args, "base"));

	base->filters = *filters;
	base->filters.recording = args_text(args, "base-recording") ?: filters->recording;
	base->db = source_open(args, path, err);
	return base->db && (selection_open(&base->selection, base->db, &base->filters, err) ||
			    fail_in(err, "%s", path));
}

static bool export_file(const struct args *args, enum format format, struct error *err)
{
	char *source = args->operands.items[0];
	AUTO(output_free)
	struct output output = { .name = "standard output",
				 .fd = STDOUT_FILENO,
				 .stream_fd = -1,
				 .base = args_text(args, "base") };
	AUTO(filters_free) struct filters filters = { 0 };
	AUTO(text_free) struct text typed = { 0 };

	if (args_has(args, "label"))
		return fail(err, "--label goes with --to fleet; to pick a recording by its label, "
				 "use --recording KEY=VALUE");
	add_filters_as_typed(&typed, args);
	if (!filters_parse(args, &filters, err) ||
	    !output_open(&output, args_text(args, "output"), source, err))
		return false;
	if (format == TO_PPROF && isatty(output.fd))
		return fail(err, "a pprof profile is binary, and would garble the terminal; "
				 "add -o profile.pb.gz");
	if (format == TO_PERFETTO && isatty(output.fd))
		return fail(err, "a Perfetto trace is binary, and would garble the terminal; "
				 "add -o trace.pftrace");
	AUTO_DB_CLOSE sqlite3 *db = source_open(args, source, err);
	AUTO(selection_free) struct selection selection = { 0 };
	AUTO(base_close) struct base base = { 0 };
	struct export_job job = { &selection, output.fd,
				  .base = output.base ? &base.selection : NULL,
				  .output_name = output.name,
				  .filters_as_typed = text_chars(&typed) };

	if (!db || (output.base && !base_open(&base, args, &filters, err)))
		return false;
	if (!selection_open(&selection, db, &filters, err) || !exporters[format](&job, err))
		return !job.has_write_failed && fail_in(err, "%s", source);
	if (output.base)
		say_if_named_differently(&base.selection, &selection);
	return output_commit(&output, err) && say_about(&job, source, err) &&
	       (!output.base || say_what_spoils(&base.selection, output.base, err));
}

static bool check_fleet_options(const struct args *args, const char *directory, struct error *err)
{
	const char *source = args->operands.items[0];
	AUTO(text_free) struct text filters = { 0 };

	add_filters_as_typed(&filters, args);
	if (filters.length || args_has(args, "event") || args_has(args, "weight"))
		return fail(err, "--to fleet exports whole recordings; leave out %s",
			    filters.length	      ? filters.chars
			    : args_has(args, "event") ? "--event"
						      : "--weight");
	if (!directory || !*directory || strcmp(directory, "-") == 0)
		return fail(err, "--to fleet writes a directory; name it with -o DIR");
	if (destination_is_input(directory, source))
		return fail(err, "%s is the input; choose another -o", directory);
	if (args_has(args, "label") && source_is_database(source))
		return fail(err,
			    "%s is a database, whose labels were given to 'pconv convert'; leave "
			    "out --label",
			    source);
	return true;
}

struct readers {
	sqlite3 *dbs[FLEET_MOST_READERS];
};

static void readers_close(const struct readers *readers)
{
	for (size_t i = 0; i < FLEET_MOST_READERS; i++)
		sqlite3_close_v2(readers->dbs[i]);
}

static bool export_directory(const struct args *args, struct error *err)
{
	const char *source = args->operands.items[0], *directory = args_text(args, "output");
	struct fleet_result result = { 0 };

	if (!check_fleet_options(args, directory, err))
		return false;
	AUTO_FREE char *inside = xasprintf("%s/tables.sql", directory);
	AUTO(readers_close) struct readers readers = { 0 };

	if (!source_open_each(args, source, readers.dbs, FLEET_MOST_READERS, err) ||
	    !export_fleet(readers.dbs, directory, destination_mode(inside, source), &result, err))
		return false;
	say("%s -> %s: %zu recording%s, %zu files written, %zu already there", source, directory,
	    result.recordings, result.recordings == 1 ? "" : "s", result.files_written,
	    result.files_already_there);
	if (result.differing)
		say_warning(
			"%zu of them went out before with other labels or symbols, and that "
			"stands; to replace one, delete %s/recording/UID.csv.gz and export again",
			result.differing, directory);
	const struct filters none = { 0 };
	AUTO(selection_free) struct selection all = { 0 };

	return !result.recordings || (selection_open(&all, readers.dbs[0], &none, err) &&
				      say_what_spoils(&all, source, err));
}

static int run(const struct args *args)
{
	int format = TO_FOLDED;
	struct error err;

	if (!args_has(args, "to"))
		return say_error("export needs a format: --to %s", export_options[0].argument);
	if (!args_choice(args, "to", &format, &err))
		return say_failure(&err);
	if (args_has(args, "base") && format != TO_HTML)
		return say_error("--base goes with --to html; 'pconv diff' prints the changes");
	if (args_has(args, "base-recording") && !args_has(args, "base"))
		return say_error("--base-recording needs --base SOURCE");
	const bool is_done =
		format == TO_FLEET ? export_directory(args, &err) : export_file(args, format, &err);

	return is_done ? EXIT_DONE : say_failure(&err);
}

const struct command export_command = {
	.name = "export",
	.topic = TOPIC_SHARE,
	.summary = "write a page to look at, or a profile for another tool",
	.operands = "SOURCE",
	.description =
		"html      one page to explore by time, thread and function, with the verdict;\n"
		"          it needs no network\n"
		"folded    one event's stacks, for flamegraph.pl, inferno and speedscope\n"
		"pprof     all events, with lines and inlined calls, for pprof\n"
		"perfetto  a timeline of CPUs, threads, spans and samples, for Perfetto\n"
		"firefox   one event's samples and the spans, for the Firefox Profiler\n"
		"fleet     a directory of tables that many hosts share, for a SQL engine\n",
	.examples = "pconv export perf.data --to html -o report.html\n"
		    "pconv export after.data --to html --base before.data -o change.html\n"
		    "pconv export perf.db --to folded | flamegraph.pl > flame.svg\n"
		    "pconv export perf.db --to pprof --comm nginx -o nginx.pb.gz\n"
		    "pconv export perf.db --to perfetto -o trace.pftrace\n"
		    "pconv export perf.data --to fleet -o /srv/profiles --label service=web\n",
	.options = OPTION_LISTS(export_options, filter_options, conversion_options),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
