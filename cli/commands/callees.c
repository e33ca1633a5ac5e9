#include "cli/reports/calls.h"

EMBED(callees_sql, "analyze/reports/callees.sql");

static int run(const struct args *args)
{
	return run_calls_report(args, callees_sql, "callee");
}

const struct command callees_command = {
	.name = "callees",
	.topic = TOPIC_CALLS,
	.summary = "show what a function calls",
	.operands = "SOURCE FUNCTION",
	.description =
		"Ranks the functions that FUNCTION calls directly, by the weight that they had\n"
		"under it. Needs a recording with stacks (-g).\n",
	.examples = "pconv callees perf.db main\n"
		    "pconv callees perf.db handle_request --from 2s\n",
	.options = OPTION_LISTS(dso_options, event_options, REPORT_OPTIONS),
	.least_operands = 2,
	.most_operands = 2,
	.run = run,
};
