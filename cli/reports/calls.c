#include "cli/reports/calls.h"

int run_calls_report(const struct args *args, const char *sql, const char *heading)
{
	AUTO(report_close) struct report report = { 0 };
	struct error err;

	if (!report_start(&report, args, &err) ||
	    !report_find_function(&report, args, args->operands.items[1], &err))
		return say_failure(&err);
	const struct column_style styles[] = {
		{ "function", WORD_NAME, .heading = heading },
		report_weight_style(&report, "total", report.selection.event),
		PERCENT_STYLE("total_percent", "total%"),
		COUNT_STYLE("samples"),
		HIDDEN_STYLE("unit"),
		HIDDEN_STYLE("linkage_name"),
		{ 0 },
	};

	if (!selection_has_row(&report.selection, "call_profile", "true"))
		say_note("%s: the samples have no call stacks; record with -g", report.source);
	return report_finish(&report, sql, styles);
}
