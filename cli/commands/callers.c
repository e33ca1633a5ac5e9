#include "cli/reports/calls.h"

EMBED(callers_sql, "analyze/reports/callers.sql");

static int run(const struct args *args)
{
	return run_calls_report(args, callers_sql, "caller");
}

const struct command callers_command = {
	.name = "callers",
	.topic = TOPIC_CALLS,
	.summary = "show who calls a function",
	.operands = "SOURCE FUNCTION",
	.description = "Ranks the direct callers of FUNCTION by the weight that it had when they\n"
		       "called it. Needs a recording with stacks (-g).\n",
	.examples = "pconv callers perf.db memcpy\n"
		    "pconv callers perf.db malloc --dso libc.so.6 --tid 4711\n",
	.options = OPTION_LISTS(dso_options, event_options, REPORT_OPTIONS),
	.least_operands = 2,
	.most_operands = 2,
	.run = run,
};
