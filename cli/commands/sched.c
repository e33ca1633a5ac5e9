#include "analyze/select/weights.h"
#include "cli/reports/report.h"

EMBED(sched_sql, "analyze/reports/waits/sched.sql");
EMBED(sched_wakers_sql, "analyze/reports/waits/sched_wakers.sql");
EMBED(sched_cpus_sql, "analyze/reports/waits/sched_cpus.sql");

/* In the order of the words of --by. */
static const char *const queries[] = { sched_sql, sched_wakers_sql, sched_cpus_sql };

static const struct option_spec sched_options[] = {
	{ "by", 0, "thread|waker|cpu", "what a row stands for (default: thread)" },
	{ 0 },
};

static const struct column_style styles[] = {
	HIDDEN_STYLE("pid"),
	{ "running_ns", WORD_DURATION, .heading = "running" },
	{ "runnable_ns", WORD_DURATION, .heading = "runnable" },
	{ "sleeping_ns", WORD_DURATION, .heading = "sleeping" },
	{ "blocked_ns", WORD_DURATION, .heading = "blocked" },
	{ "unknown_ns", WORD_DURATION, .heading = "unknown" },
	{ "max_runnable_ns", WORD_DURATION, .heading = "max runnable" },
	{ "max_runnable_at_ns", WORD_DURATION, .heading = "at" },
	{ "rival_comm", .heading = "ran instead" },
	HIDDEN_STYLE("rival_tid"),
	{ "waker_comm", .heading = "waker" },
	{ "waker_tid", .heading = "waker tid" },
	{ "waited_ns", WORD_DURATION, .heading = "waited" },
	{ "max_waited_ns", WORD_DURATION, .heading = "longest" },
	{ "woken_by", .heading = "woken by" },
	COUNT_STYLE("wakeups"),
	COUNT_STYLE("runs"),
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
	if (!selection_require_waits(&report.selection, false, &err))
		return report_fail(&report, &err);
	report.selection.code_shown = SHOWS_NO_CODE;
	if (selection_has_row(
		    &report.selection, "state_profile",
		    "state IN ('sleeping', 'blocked') AND woken_by IS NULL AND NOT is_open"))
		say_note("%s: a sleep whose wakeup was not recorded includes the wait for a CPU "
			 "that "
			 "followed; --sched -a records every wakeup",
			 report.source);
	if (queries[by] != sched_wakers_sql &&
	    selection_has_row(&report.selection, "state_profile",
			      "state = 'runnable' AND longest_ts < "
			      "(SELECT first_ts FROM recording WHERE id = recording_id)"))
		say_note("%s: times count from the first sample, so a wait that began before it is "
			 "at a negative time",
			 report.source);
	if (report.filters.focus.length || report.filters.ignore.length ||
	    report.filters.dsos.count)
		say_warning("only waits have stacks, so a filter on code cannot divide the time "
			    "that threads ran");
	return report_finish(&report, queries[by], styles);
}

const struct command sched_command = {
	.name = "sched",
	.topic = TOPIC_WAITS,
	.summary = "show how long threads ran, waited for a CPU and slept",
	.operands = "SOURCE",
	.description =
		"Splits each thread's life into running, runnable (waiting for a CPU), sleeping\n"
		"and blocked (in an uninterruptible sleep), and shows its longest wait for a\n"
		"CPU. Needs a recording made with --sched, or by perf sched record.\n",
	.examples = "pconv sched perf.db\n"
		    "pconv sched perf.db --by waker --comm postgres\n",
	.options = OPTION_LISTS(sched_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
