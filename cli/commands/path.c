#include "analyze/reports/waits/path.h"

#include "analyze/select/weights.h"
#include "cli/reports/report.h"
#include "formats/db/statement.h"

static const struct column_style styles[] = {
	NAME_STYLE("function"),
	{ "duration_ns", WORD_DURATION, .heading = "time" },
	PERCENT_STYLE("percent", "share"),
	{ "woken_by", .heading = "woken by" },
	{ "user_stack", WORD_NAME, .heading = "user stack" },
	HIDDEN_STYLE("pid"),
	{ 0 },
};

/* These would leave holes in the path. */
static bool check_filters(const struct args *args, struct error *err)
{
	static const char *const refused[] = { "cpu", "focus", "ignore", "in-dso", "mode" };

	for (size_t i = 0; i < COUNT_OF(refused); i++)
		if (args_has(args, refused[i]))
			return fail(err,
				    "a path covers all of a thread's time, so it takes no --%s",
				    refused[i]);
	return true;
}

static void say_where_it_stops(const struct report *report)
{
	int64_t unfollowed = 0;
	struct error ignored; /* the report meets it too */

	db_integer(
		report->db,
		"SELECT total(duration_ns) FROM path_step WHERE state IN ('sleeping', 'blocked') "
		"AND woken_by IS NOT 'interrupt'",
		&unfollowed, &ignored);
	if (unfollowed >= HUNDREDTH_MS)
		say_note("%s: the path stops at %.2f ms of sleeps whose waker was not recorded; "
			 "--sched -a records every waker",
			 report->source, (double)unfollowed / 1e6);
	if (selection_has_row(&report->selection, "diagnostic", "code = 'waits_on_some_cpus'"))
		say_warning(
			"%s: only some CPUs were recorded, so a wait includes any time that its "
			"thread ran on another",
			report->source);
}

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	struct selection *selection = &report.selection;
	int64_t thread_id = 0;
	struct error err;

	if (!check_filters(args, &err) || !report_parse(&report, args, &err) ||
	    !report_open(&report, args, args->operands.items[0], &err))
		return say_failure(&err);
	if (!selection_require_waits(selection, false, &err) ||
	    !path_choose_thread(selection, &thread_id, &err) ||
	    !path_follow(selection, thread_id, &err))
		return report_fail(&report, &err);
	selection->shows_waits = false; /* those notes are about the one thread's own waits */
	say_where_it_stops(&report);
	return report_finish(&report, path_sql, styles);
}

const struct command path_command = {
	.name = "path",
	.topic = TOPIC_WAITS,
	.summary = "show what one thread was waiting for, through whoever woke it",
	.operands = "SOURCE",
	.description =
		"Follows each sleep of one thread to the thread that ended it, and so on, until\n"
		"it reaches code that was running or a wait that no thread ended. The rows add\n"
		"up to the thread's time in the window. --tid or --comm names the thread.\n"
		"Needs a recording made with --sched, or by perf sched record.\n",
	.examples = "pconv path perf.db --comm client\n"
		    "pconv path perf.db --tid 4711 --from 1.2s --until 1.5s\n",
	.options = OPTION_LISTS(REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
