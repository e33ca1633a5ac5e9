#include "cli/report.h"

static const struct option_spec top_options[] = {
	{ "by", 0, "function|dso|comm|thread|cpu", "what a row stands for (default: function)" },
	{ "sort", 0, "self|total", "which weight orders the rows (default: self)" },
	{ 0 },
};

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	int grouping = TOP_BY_FUNCTION, order = TOP_SELF_FIRST;
	struct error err;

	if (!args_choice(args, "by", &grouping, &err) || !args_choice(args, "sort", &order, &err) ||
	    !report_start(&report, args, &err))
		return say_failure(&err);
	AUTO_FREE char *sql = top_sql(&report.selection, grouping, order);
	const bool has_totals = grouping == TOP_BY_FUNCTION || grouping == TOP_BY_DSO;
	const struct known_event *event = report.selection.event;
	const struct column_style styles[] = {
		NAME_STYLE("function"),
		report_weight_style(&report, "self", event),
		has_totals ? report_weight_style(&report, "total", event)
			   : (struct column_style)HIDDEN_STYLE("total"),
		PERCENT_STYLE("self_percent", "self%"),
		{ "total_percent", has_totals ? WORD_PERCENT : WORD_HIDDEN, .heading = "total%" },
		COUNT_STYLE("samples"),
		HIDDEN_STYLE("unit"),
		HIDDEN_STYLE("linkage_name"),
		{ 0 },
	};

	return report_finish(&report, sql, styles);
}

const struct command top_command = {
	.name = "top",
	.topic = TOPIC_ASK,
	.summary = "show where the time or the events went",
	.operands = "SOURCE",
	.description =
		"Ranks functions by weight: the sum of their samples' periods, or of a group\n"
		"member's counts. self is the function's own weight; total adds all that it\n"
		"calls, and counts recursion once.\n",
	.examples = "pconv top perf.db\n"
		    "pconv top perf.data --by thread --from 1s --to 2.5s\n"
		    "pconv top perf.db --event instructions --comm nginx --sort total\n",
	.options = OPTION_LISTS(top_options, event_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
