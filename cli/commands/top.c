#include "analyze/select/weights.h"
#include "cli/reports/report.h"
#include "formats/db/facts.h"

EMBED(top_sql, "analyze/reports/top.sql");
EMBED(top_dsos_sql, "analyze/reports/top_dsos.sql");
EMBED(top_comms_sql, "analyze/reports/top_comms.sql");
EMBED(top_threads_sql, "analyze/reports/top_threads.sql");
EMBED(top_cpus_sql, "analyze/reports/top_cpus.sql");
EMBED(top_processes_sql, "analyze/reports/top_processes.sql");
EMBED(top_cgroups_sql, "analyze/reports/top_cgroups.sql");
EMBED(top_mappings_sql, "analyze/reports/top_mappings.sql");
EMBED(top_error_sql, "analyze/reports/top_error.sql");

/* In the order of the words of --by. */
static const struct {
	const char *sql;
	bool has_totals;
	const char *detail,
		*flag;	  /* the column of sample_detail that it needs, and how to get it */
	const char *fact; /* what an older database lacks for it */
} groupings[] = {
	{ top_sql, .has_totals = true },
	{ top_dsos_sql, .has_totals = true },
	{ .sql = top_comms_sql },
	{ .sql = top_threads_sql },
	{ .sql = top_cpus_sql },
	{ .sql = top_processes_sql },
	{ top_cgroups_sql, .detail = "cgroup_id", .flag = "--all-cgroups" },
	{ top_mappings_sql, .detail = "addr", .flag = "-d", .fact = "detail.data_dso_id" },
};

static const struct option_spec top_options[] = {
	{ "by", 0, "function|dso|comm|thread|cpu|process|cgroup|mapping",
	  "what a row stands for (default: function)" },
	{ "sort", 0, "self|total", "which weight orders the rows (default: self)" },
	{ 0 },
};

static bool has_detail(const struct selection *selection, const char *column)
{
	return selection_has_row(selection,
				 "(SELECT s.recording_id, d.* FROM sample_detail d "
				 "CROSS JOIN sample s ON s.id = d.sample_id)",
				 column);
}

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	int grouping = 0, by_total = 0;
	struct error err;

	if (!args_choice(args, "by", &grouping, &err) ||
	    !args_choice(args, "sort", &by_total, &err) || !report_start(&report, args, &err))
		return say_failure(&err);
	if (groupings[grouping].detail &&
	    !has_detail(&report.selection, groupings[grouping].detail))
		return say_error("%s: the samples do not say their %s; record with %s",
				 report.source, args_text(args, "by"), groupings[grouping].flag);
	if (groupings[grouping].fact &&
	    !db_require_fact(report.db, groupings[grouping].fact, 0, &err))
		return report_fail(&report, &err);
	const bool weighs_waits = selection_weighs_waits(&report.selection);

	parameters_set_integer(&report.selection.parameters, ":weighs_waits", weighs_waits);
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
		{ "error_percent", weighs_waits ? WORD_HIDDEN : WORD_PERCENT, .heading = "±" },
		{ 0 },
	};
	AUTO_FREE char *sql =
		xasprintf("WITH ranked AS (\n%s)\n%s", groupings[grouping].sql, top_error_sql);

	const int status = report_finish(&report, sql, styles);

	if (status == EXIT_DONE && report.selection.code_shown == SHOWS_FUNCTIONS &&
	    selection_has_row(&report.selection, "finding",
			      "\"check\" = 'stacks' AND severity <> 'info'"))
		say_note("self is right, but total is too low for outer callers, since many call "
			 "chains are cut short");
	return status;
}

const struct command top_command = {
	.name = "top",
	.topic = TOPIC_TIME,
	.summary = "show where the time or the events went",
	.operands = "SOURCE",
	.description =
		"Ranks functions by weight: the sum of their samples' periods, or of a group\n"
		"member's counts. self is the function's own weight; total adds all that it\n"
		"calls, and counts recursion once. Beside self% is its 95% margin of error.\n",
	.examples = "pconv top perf.db\n"
		    "pconv top perf.data --by thread --from 1s --to 2.5s\n"
		    "pconv top perf.db --event instructions --comm nginx --sort total\n",
	.options = OPTION_LISTS(top_options, event_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
