#include "base/text.h"
#include "cli/command.h"
#include "cli/output/findings.h"
#include "cli/output/message.h"
#include "cli/source.h"
#include "formats/db/statement.h"

static int explain(const char *id)
{
	const struct check *wanted = check_named(id);
	AUTO(text_free) struct text ids = { 0 };

	if (wanted) {
		fputs(wanted->sql, stdout);
		return EXIT_DONE;
	}
	for (const struct check *check = all_checks; check->id; check++)
		text_printf(&ids, "%s%s", ids.length ? ", " : "", check->id);
	return say_error("there is no check '%s'; the checks are %s", id, ids.chars);
}

static int run(const struct args *args)
{
	const char *source = args->operands.items[0];
	const enum severity failing = args_has(args, "strict") ? SEVERITY_WARNING : SEVERITY_ERROR;
	AUTO(findings_free) struct findings findings = { 0 };
	struct row_options options;
	struct error err;

	if (args_has(args, "explain"))
		return explain(args_text(args, "explain"));
	if (!source)
		return say_error(
			"check needs a SOURCE, or --explain ID, and there is no perf.data here");
	if (!row_options_parse(args, ALL_ROWS, &options, &err))
		return say_failure(&err);
	AUTO_DB_CLOSE sqlite3 *db = source_open(args, source, &err);

	if (!db)
		return say_failure(&err);
	if (!checks_run(db, &findings, &err) ||
	    !(options.format == FORMAT_TABLE ? findings_print_verdicts(&findings, db, &err)
					     : findings_print_rows(&findings, db, &options, &err)))
		return say_error("%s: %s", source, err.message);
	return findings.list.count && findings.list.items[0].severity >= failing ? EXIT_FAULT_FOUND
										 : EXIT_DONE;
}

static const struct option_spec options[] = {
	{ "strict", 0, NULL, "exit with 1 on a warning too" },
	{ "explain", 0, "ID", "print what a check looks for, and its SQL" },
	{ 0 },
};

const struct command check_command = {
	.name = "check",
	.topic = TOPIC_TRUST,
	.summary = "say whether a recording's numbers can be trusted",
	.operands = "[SOURCE]",
	.description =
		"Gives a verdict on each recording in SOURCE. Each finding has its evidence, the\n"
		"figures that it spoils, the likely cause and what to do differently.\n"
		"Exits with 1 if there is an error.\n",
	.examples = "pconv check perf.data\n"
		    "pconv check runs.db --strict --format json\n"
		    "pconv check --explain group-divergence\n",
	.options = OPTION_LISTS(options, format_options, conversion_options),
	.least_operands = 0,
	.most_operands = 1,
	.run = run,
};
