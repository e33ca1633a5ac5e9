#include "cli/report.h"
#include "formats/db/statement.h"

static void say_if_there_are_no_lines(const struct report *report)
{
	AUTO_FREE char *sql = xasprintf(
		"SELECT 1 FROM dso WHERE symbols IN ('dwarf', 'jit') AND recording_id IN (%s)",
		report->selection.recording_ids.chars);
	int64_t has_lines = 0;
	struct error ignored; /* the report's own query meets it too */

	if (db_integer(report->db, sql, &has_lines, &ignored) && !has_lines)
		say_note("%s: no binary had line information; build with -g, or see 'pconv check'",
			 report->source);
}

static int run(const struct args *args)
{
	const char *word = args->operands.items[1];
	AUTO(report_close) struct report report = { 0 };
	AUTO(function_match_free) struct function_match function = { 0 };
	struct error err;

	if (!word && args_has(args, "dso"))
		return say_error("--dso says where to find FUNCTION, so it needs one");
	if (!report_start(&report, args, &err) ||
	    (word && !report_find_function(&report, args, word, &function, &err)))
		return say_failure(&err);
	AUTO_FREE char *sql = lines_sql(&report.selection, word ? &function : NULL);
	const struct column_style styles[] = {
		NAME_STYLE("function"),
		report_weight_style(&report, "self", report.selection.event),
		PERCENT_STYLE("self_percent", "self%"),
		COUNT_STYLE("samples"),
		HIDDEN_STYLE("unit"),
		{ 0 },
	};

	say_if_there_are_no_lines(&report);
	return report_finish(&report, sql, styles);
}

const struct command lines_command = {
	.name = "lines",
	.topic = TOPIC_ASK,
	.summary = "show the source lines that weigh most",
	.operands = "SOURCE [FUNCTION]",
	.description =
		"Ranks source lines by their own weight, in all functions or in one. Lines come\n"
		"from DWARF; code without it has one row for each function.\n",
	.examples = "pconv lines perf.db\n"
		    "pconv lines perf.db parse_header --event cache-misses\n",
	.options = OPTION_LISTS(dso_options, event_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 2,
	.run = run,
};
