#include "cli/report.h"

static const struct column_style styles[] = {
	NAME_STYLE("function"),	 { "off_cpu_ns", WORD_DURATION, .heading = "off CPU" },
	COUNT_STYLE("switches"), PERCENT_STYLE("percent", "share"),
	HIDDEN_STYLE("pid"),	 { "user_stack", WORD_NAME, .heading = "user stack" },
	HIDDEN_STYLE("stack"),	 { 0 },
};

static void say_if_window_hides_sums(const struct report *report)
{
	if ((report->filters.from.is_given || report->filters.to.is_given) &&
	    selection_has_row(&report->selection, "off_cpu", "source = 'bpf_total'"))
		say_warning("%s: BPF summed some waits without their times, so the window leaves "
			    "them out",
			    report->source);
}

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	struct error err;

	if (!report_parse(&report, args, &err) ||
	    !report_open(&report, args, args->operands.items[0], &err))
		return say_failure(&err);
	AUTO_FREE char *sql = offcpu_sql(&report.selection, &err);

	say_if_window_hides_sums(&report);
	return sql ? report_finish(&report, sql, styles) : report_fail(&report, &err);
}

const struct command offcpu_command = {
	.name = "offcpu",
	.topic = TOPIC_ASK,
	.summary = "show where threads waited",
	.operands = "SOURCE",
	.description =
		"Ranks time off the CPU by thread and stack, with sleep apart from preemption.\n"
		"Needs --switch-events, -e sched:sched_switch, or perf's --off-cpu.\n",
	.examples = "pconv offcpu perf.db\n"
		    "pconv offcpu perf.db --comm postgres --from 10s\n",
	.options = OPTION_LISTS(REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
