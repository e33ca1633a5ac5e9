#include "cli/reports/report.h"
#include "formats/db/statement.h"

EMBED(offcpu_sql, "analyze/reports/offcpu.sql");

static const struct column_style styles[] = {
	NAME_STYLE("function"),	 { "off_cpu_ns", WORD_DURATION, .heading = "off CPU" },
	COUNT_STYLE("switches"), PERCENT_STYLE("percent", "share"),
	HIDDEN_STYLE("pid"),	 { "user_stack", WORD_NAME, .heading = "user stack" },
	HIDDEN_STYLE("stack"),	 { 0 },
};

static bool check_has_waits(const struct selection *selection, struct error *err)
{
	if (selection_has_row(selection, "off_cpu", "duration_ns IS NOT NULL"))
		return true;
	if (selection_has_row(selection, "off_cpu", "source = 'sched_switch'"))
		return fail(err,
			    "sched_switch shows threads leave the CPU, but their return only if "
			    "all CPUs are recorded; add --switch-events or -a");
	return fail(err, "no thread was seen to leave the CPU and return; record with "
			 "--switch-events, and add -e sched:sched_switch -g for stacks");
}

/* Whether a thread that passes the filters left the CPU, and neither came back nor ended. */
static bool has_unended_waits(struct selection *selection)
{
	struct error ignored; /* the report meets it too */
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(
		selection,
		"SELECT 1 FROM selected_off_cpu o WHERE duration_ns IS NULL AND tid <> 0 "
		"AND (SELECT end_ts FROM thread WHERE id = o.thread_id) IS NULL",
		&ignored);

	return rows && db_next_row(rows);
}

static void say_what_is_left_out(struct report *report)
{
	const struct filters *filters = &report->filters;
	struct selection *selection = &report->selection;

	if ((filters->from.is_given || filters->to.is_given) &&
	    selection_has_row(selection, "off_cpu", "source = 'bpf_total'"))
		say_warning("%s: BPF summed some waits without their times, so the window leaves "
			    "them out",
			    report->source);
	if (filters->cpus.count && selection_has_row(selection, "off_cpu", "cpu IS NULL"))
		say_warning("%s: --cpu leaves out waits whose CPU is unknown", report->source);
	if (has_unended_waits(selection))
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
	if (!check_has_waits(&report.selection, &err))
		return report_fail(&report, &err);
	say_what_is_left_out(&report);
	return report_finish(&report, offcpu_sql, styles);
}

const struct command offcpu_command = {
	.name = "offcpu",
	.topic = TOPIC_WAITS,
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
