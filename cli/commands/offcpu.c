#include "analyze/select/weights.h"
#include "cli/reports/report.h"

EMBED(offcpu_sql, "analyze/reports/waits/offcpu.sql");

/* In the order of the words of --by. */
static const struct {
	const char *name;
	bool has_comm, has_tid, has_function, has_stack;
} groupings[] = {
	{ "wait", true, true, true, true },   { "stack", .has_function = true, .has_stack = true },
	{ "function", .has_function = true }, { "thread", .has_comm = true, .has_tid = true },
	{ "comm", .has_comm = true },
};

static const struct option_spec offcpu_options[] = {
	{ "by", 0, "wait|stack|function|thread|comm",
	  "what a row stands for (default: wait, one thread at one stack)" },
	{ 0 },
};

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	struct error err;
	int by = 0;

	if (!args_choice(args, "by", &by, &err) || !report_parse(&report, args, &err) ||
	    !report_open(&report, args, args->operands.items[0], &err))
		return say_failure(&err);
	if (!selection_require_waits(&report.selection, true, &err))
		return report_fail(&report, &err);
	parameters_set_text(&report.selection.parameters, ":by", groupings[by].name);
	if (!groupings[by].has_function)
		report.selection.code_shown = SHOWS_NO_CODE;
	const struct column_style styles[] = {
		{ "comm", .wording = groupings[by].has_comm ? WORD_PLAIN : WORD_HIDDEN },
		{ "function", .wording = groupings[by].has_function ? WORD_NAME : WORD_HIDDEN },
		{ "off_cpu_ns", WORD_DURATION, .heading = "off CPU" },
		COUNT_STYLE("switches"),
		PERCENT_STYLE("percent", "share"),
		HIDDEN_STYLE("pid"),
		{ "tid", .wording = groupings[by].has_tid ? WORD_PLAIN : WORD_HIDDEN },
		{ "user_stack", groupings[by].has_stack ? WORD_NAME : WORD_HIDDEN,
		  .heading = "user stack" },
		HIDDEN_STYLE("stack"),
		{ "threads", .wording = groupings[by].has_tid ? WORD_HIDDEN : WORD_COUNT },
		{ 0 },
	};

	return report_finish(&report, offcpu_sql, styles);
}

const struct command offcpu_command = {
	.name = "offcpu",
	.topic = TOPIC_WAITS,
	.summary = "show where threads waited",
	.operands = "SOURCE",
	.description =
		"Ranks time off the CPU by thread and stack, with sleep apart from preemption.\n"
		"Needs a recording made with --off-cpu, --off-cpu-thresh, --sched or\n"
		"--switch-events, or by perf sched record.\n",
	.examples = "pconv offcpu perf.db\n"
		    "pconv offcpu perf.db --comm postgres --by stack --from 10s\n",
	.options = OPTION_LISTS(offcpu_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
