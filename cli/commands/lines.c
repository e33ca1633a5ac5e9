#include "cli/reports/source_lines.h"

EMBED(lines_sql, "analyze/reports/lines.sql");

static const char wanted_sql[] =
	"SELECT k.file, k.line, (SELECT dso_id FROM function WHERE id = k.function_id) "
	"FROM selected_line k "
	"WHERE :function IS NULL OR k.function_id IN (SELECT function_id FROM selected_match)";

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
	if (!source_lines_load(&report, args, wanted_sql, &err))
		return report_fail(&report, &err);
	const struct column_style styles[] = {
		NAME_STYLE("function"),
		report_weight_style(&report, "self", report.selection.event),
		PERCENT_STYLE("self_percent", "self%"),
		COUNT_STYLE("samples"),
		HIDDEN_STYLE("unit"),
		{ "source", .wording = report_has_row(&report, "SELECT 1 FROM source_line")
					       ? WORD_PLAIN
					       : WORD_HIDDEN },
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
		"from DWARF; code without it has one row for each function. Their text is shown\n"
		"where the file is found.\n",
	.examples = "pconv lines perf.db\n"
		    "pconv lines perf.db parse_header --event cache-misses\n",
	.options = OPTION_LISTS(source_dir_options, dso_options, event_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 2,
	.run = run,
};
