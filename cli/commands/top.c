#include "cli/reports/report.h"

EMBED(top_sql, "analyze/reports/top.sql");
EMBED(top_dsos_sql, "analyze/reports/top_dsos.sql");
EMBED(top_comms_sql, "analyze/reports/top_comms.sql");
EMBED(top_threads_sql, "analyze/reports/top_threads.sql");
EMBED(top_cpus_sql, "analyze/reports/top_cpus.sql");

/* In the order of the words of --by. */
static const struct {
	const char *sql;
	bool has_totals;
} groupings[] = {
	{ top_sql, true },	    { top_dsos_sql, true },  { top_comms_sql, false },
	{ top_threads_sql, false }, { top_cpus_sql, false },
};

static const struct option_spec top_options[] = {
	{ "by", 0, "function|dso|comm|thread|cpu", "what a row stands for (default: function)" },
	{ "sort", 0, "self|total", "which weight orders the rows (default: self)" },
	{ 0 },
};

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	int grouping = 0, by_total = 0;
	struct error err;

	if (!args_choice(args, "by", &grouping, &err) ||
	    !args_choice(args, "sort", &by_total, &err) || !report_start(&report, args, &err))
		return say_failure(&err);
	parameters_set_integer(&report.selection.parameters, ":by_total", by_total);
	const bool has_totals = groupings[grouping].has_totals;

	report.selection.code_shown = !has_totals ? SHOWS_NO_CODE
				      : by_total  ? SHOWS_STACKS
						  : SHOWS_FUNCTIONS;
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

	return report_finish(&report, groupings[grouping].sql, styles);
}

const struct command top_command = {
	.name = "top",
	.topic = TOPIC_TIME,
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
