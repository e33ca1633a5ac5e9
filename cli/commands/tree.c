#include "analyze/select/short_name.h"
#include "cli/reports/calls.h"

EMBED(tree_sql, "analyze/reports/tree.sql");

static const struct option_spec tree_options[] = {
	{ "callers", 0, NULL, "go up to the callers, and not down to what is called" },
	{ "min-percent", 0, "PERCENT",
	  "fold away branches below this share of the tree (default: 1)" },
	{ 0 },
};

static int run(const struct args *args)
{
	const char *word = args->operands.items[1];
	const bool is_upwards = args_has(args, "callers");
	AUTO(report_close) struct report report = { 0 };
	double min_percent = 1;
	struct error err;

	if (!word && args_has(args, "dso"))
		return say_error("--dso says where to find FUNCTION, so it needs one");
	if (!args_percent(args, "min-percent", &min_percent, &err) ||
	    !report_start(&report, args, &err))
		return say_failure(&err);
	say_if_stackless(&report);
	if (word && !report_find_function(&report, args, word, &err))
		return say_failure(&err);
	const struct column_style styles[] = {
		PERCENT_STYLE("total_percent", "total%"),
		report_weight_style(&report, "total", report.selection.event),
		is_upwards ? (struct column_style)HIDDEN_STYLE("self")
			   : report_weight_style(&report, "self", report.selection.event),
		report_weight_style(&report, "folded", report.selection.event),
		{ 0 },
	};
	AUTO_FREE char *drawing =
		xasprintf("SELECT total_percent, total, nullif(self, 0) AS self, nullif(folded, 0) "
			  "AS folded, "
			  "outline || short_name(function) AS function, dso FROM (%s)",
			  tree_sql);

	parameters_set_integer(&report.selection.parameters, ":upwards", is_upwards);
	parameters_set_real(&report.selection.parameters, ":min_percent", min_percent);
	if (!report.rows.is_limit_given)
		report.rows.limit = ALL_ROWS;
	db_define_short_name(report.db);
	return report_finish(&report,
			     report.rows.format == FORMAT_TABLE && !report.shows_sql ? drawing
										     : tree_sql,
			     styles);
}

const struct command tree_command = {
	.name = "tree",
	.topic = TOPIC_CALLS,
	.summary = "show the call tree, top down or bottom up",
	.operands = "SOURCE [FUNCTION]",
	.description =
		"Draws the calls from the roots of the stacks, or from FUNCTION, downwards. With\n"
		"--callers it goes up from FUNCTION, or from each function that was running. A\n"
		"name straight below another is its only child. Needs stacks (-g).\n",
	.examples = "pconv tree perf.db\n"
		    "pconv tree perf.db handle_request --min-percent 5\n"
		    "pconv tree perf.db memcpy --callers\n",
	.options = OPTION_LISTS(tree_options, dso_options, event_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 2,
	.run = run,
};
