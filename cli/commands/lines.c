#include "cli/reports/report.h"

EMBED(lines_sql, "analyze/reports/lines.sql");

static int run(const struct args *args)
{
	const char *word = args->operands.items[1];
	AUTO(report_close) struct report report = { 0 };
	struct error err;

	if (!word && args_has(args, "dso"))
		return say_error("--dso says where to find FUNCTION, so it needs one");
	if (!report_start(&report, args, &err) ||
	    (word && !report_find_function(&report, args, word, &err)))
		return say_failure(&err);
	const struct column_style styles[] = {
		NAME_STYLE("function"),
		report_weight_style(&report, "self", report.selection.event),
		PERCENT_STYLE("self_percent", "self%"),
		COUNT_STYLE("samples"),
		HIDDEN_STYLE("unit"),
		{ 0 },
	};

	report.selection.code_shown = SHOWS_FUNCTIONS;
	if (!selection_has_row(&report.selection, "dso", "symbols IN ('dwarf', 'jit')"))
		say_note("%s: no binary had line information; build with -g, or see 'pconv check'",
			 report.source);
	return report_finish(&report, lines_sql, styles);
}

const struct command lines_command = {
	.name = "lines",
	.topic = TOPIC_TIME,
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
