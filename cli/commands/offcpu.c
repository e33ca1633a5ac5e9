#include "cli/report.h"

static const struct column_style styles[] = {
	NAME_STYLE("function"),	 { "off_cpu_ns", WORD_DURATION, .heading = "off CPU" },
	COUNT_STYLE("switches"), PERCENT_STYLE("percent", "share"),
	HIDDEN_STYLE("pid"),	 { "user_stack", WORD_NAME, .heading = "user stack" },
	HIDDEN_STYLE("stack"),	 { 0 },
};

static void say_what_is_left_out(const struct report *report)
{
	const struct filters *filters = &report->filters;
	const struct selection *selection = &report->selection;

	if ((filters->from.is_given || filters->to.is_given) &&
	    selection_has_row(selection, "off_cpu", "source = 'bpf_total'"))
		say_warning("%s: BPF summed some waits without their times, so the window leaves "
			    "them out",
			    report->source);
	if (filters->cpus.count && selection_has_row(selection, "off_cpu", "cpu IS NULL"))
		say_warning("%s: --cpu leaves out waits whose CPU is unknown", report->source);
	if (offcpu_has_unended_waits(selection))
		say_note("%s: leaving out waits whose end was not recorded; they are in the view "
			 "off_cpu, with no duration_ns",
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

	if (!sql)
		return report_fail(&report, &err);
	say_what_is_left_out(&report);
	return report_finish(&report, sql, styles);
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
