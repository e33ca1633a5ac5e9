#include "analyze/export/script.h"

#include "cli/reports/report.h"
#include "formats/db/statement.h"

#include <strings.h>
#include <unistd.h>

static const struct option_spec script_options[] = {
	{ "fields", 'F', "+pid,+srcline", "add either or both to each sample or frame" },
	{ "ns", 0, NULL, "print times in nanoseconds" },
	{ "no-inline", 0, NULL, "leave inlined calls out of stacks" },
	{ "header", 0, NULL, "begin with the machine and command, as comments" },
	{ 0 },
};

static bool parse_fields(const struct args *args, struct script_style *style, struct error *err)
{
	for (const struct given_option *use = NULL; (use = args_next(args, "fields", use));) {
		AUTO_FREE char *list = xstrdup(use->value);

		for (char *rest = list, *field; (field = strsep(&rest, ","));) {
			if (strcasecmp(field, "+pid") == 0)
				style->has_pid = true;
			else if (strcasecmp(field, "+srcline") == 0)
				style->has_source = true;
			else
				return fail(err,
					    "--fields takes +pid and +srcline, not '%s'; for other "
					    "columns, query the sample view with 'pconv sql'",
					    field);
		}
	}
	return true;
}

static int run(const struct args *args)
{
	const char *source = args->operands.items[0];
	struct script_style style = { .has_header = args_has(args, "header"),
				      .has_nanoseconds = args_has(args, "ns"),
				      .hides_inlined = args_has(args, "no-inline") };
	AUTO(filters_free) struct filters filters = { 0 };
	struct error err;

	if (!parse_fields(args, &style, &err) || !filters_parse(args, &filters, &err))
		return say_failure(&err);
	AUTO_DB_CLOSE sqlite3 *db = source_open(args, source, &err);
	AUTO(selection_free) struct selection selection = { 0 };
	struct export_job job = { &selection, STDOUT_FILENO, .output_name = "standard output" };

	if (!db)
		return say_failure(&err);
	if (!selection_open(&selection, db, &filters, &err) || !export_script(&job, &style, &err))
		return job.has_write_failed ? say_failure(&err)
					    : say_error("%s: %s", source, err.message);
	say_what_filters_miss(&selection, source);
	if (!job.has_weight)
		say_why_nothing_is_selected(&selection, source);
	return say_what_spoils(&selection, source, &err) ? EXIT_DONE : say_failure(&err);
}

const struct command script_command = {
	.name = "script",
	.topic = TOPIC_SHARE,
	.summary = "print samples as perf script does",
	.operands = "SOURCE",
	.description =
		"Prints the samples of all events, or of --event, in the default form of perf\n"
		"script, for stackcollapse-perf.pl and other tools that read it.\n",
	.examples = "pconv script perf.data | stackcollapse-perf.pl | flamegraph.pl > flame.svg\n"
		    "pconv script perf.db -F +pid --comm nginx --from 2s --to 3s\n",
	.options = OPTION_LISTS(script_options, sampled_event_options, filter_options,
				window_to_options, conversion_options),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
