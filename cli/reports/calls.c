#include "cli/reports/calls.h"

#include <linux/perf_event.h>

/* Inlined calls make stacks of a kind even without -g. Text does not say how it was recorded. */
void say_if_stackless(const struct report *report)
{
	const struct selection *selection = &report->selection;
	AUTO_FREE char *may_have_chains = xasprintf("coalesce(nullif(sample_type, 0) & %d, 1)",
						    PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);

	if (!selection_has_row(selection, "call_profile", "true") ||
	    !selection_has_row(selection, "event", may_have_chains))
		say_note("%s: the samples have no call stacks; record with -g", report->source);
}

int run_calls_report(const struct args *args, const char *sql, const char *heading)
{
	AUTO(report_close) struct report report = { 0 };
	struct error err;

	if (!report_start(&report, args, &err))
		return say_failure(&err);
	say_if_stackless(&report);
	if (!report_find_function(&report, args, args->operands.items[1], &err))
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

	return report_finish(&report, sql, styles);
}
