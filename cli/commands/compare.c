#include "cli/reports/gather.h"
#include "formats/db/statement.h"

#include <strings.h>

EMBED(compare_side_sql, "analyze/reports/compare_side.sql");
EMBED(compare_elapsed_sql, "analyze/reports/compare_elapsed.sql");
EMBED(compare_sql, "analyze/reports/compare.sql");

enum {
	USUAL_TOLERANCE_PERCENT = 10,
};

static const struct option_spec compare_options[] = {
	{ "vs", 0, NULL, "the sources after this are the new runs" },
	{ "tolerance", 0, "PERCENT", "the change that still counts as agreeing (default: 10)" },
	{ "event", 'e', "EVENT", "judge only this event; 'elapsed' is the time that a run took" },
	{ "fail-on", 0, "change|increase|decrease",
	  "which differences give exit status 1 (default: change)" },
	{ 0 },
};

static const struct column_style styles[] = {
	COUNT_STYLE("base"),
	COUNT_STYLE("new"),
	{ "change_percent", WORD_PERCENT, .heading = "change", .is_change = true },
	{ "low_percent", WORD_PERCENT, .heading = "95% from", .is_change = true },
	{ "high_percent", WORD_PERCENT, .heading = "to", .is_change = true },
	PERCENT_STYLE("base_spread_percent", "base sd"),
	PERCENT_STYLE("new_spread_percent", "new sd"),
	{ "base_runs", .heading = "runs" },
	{ "new_runs", .heading = "vs" },
	{ 0 },
};

static bool is_elapsed_time(const char *word)
{
	return word && (strcasecmp(word, "duration_time") == 0 || strcasecmp(word, "elapsed") == 0);
}

static bool add_runs(struct gatherer *gatherer, const struct args *args, const char *source,
		     bool is_new, struct error *err)
{
	AUTO(report_close) struct report report = { 0 };
	struct selection *selection = &report.selection;
	struct event_match match = { 0 };

	if (!report_parse(&report, args, err) || !report_open(&report, args, source, err))
		return false;
	if (!selection_has_row(selection, "counter_summary", "source = 'stat'"))
		return fail(err,
			    "%s: there are no counted runs; 'pconv stat -o FILE' and 'perf stat "
			    "record' make them, and 'pconv diff' compares samples",
			    source);
	const char *word = report.filters.event;
	const bool is_elapsed = is_elapsed_time(word);

	/* A recording may have counted duration_time itself. */
	if (word &&
	    !selection_match_event(selection, is_elapsed ? "duration_time" : word, &match, err) &&
	    !is_elapsed)
		return fail_in(err, "%s", source);
	selection->code_shown = SHOWS_NO_CODE;
	parameters_set_integer(&selection->parameters, ":is_new", is_new);
	parameters_set_text(&selection->parameters, ":event", match.name);
	parameters_set_integer(&selection->parameters, ":twin", match.twin);
	return gatherer_add(gatherer, &report,
			    is_elapsed && !match.name ? compare_elapsed_sql : compare_side_sql,
			    err) &&
	       say_what_spoils(selection, source, err);
}

/* From every row, whatever --limit showed. */
static int conclude(const struct gatherer *gatherer, int fail_on)
{
	static const char *const failures[] = { "true", "new > base", "new < base" };
	AUTO_FREE char *tally =
		xasprintf("SELECT sum(verdict = 'differ' AND %s), sum(verdict <> 'not counted'), "
			  "sum(base_runs = 1 AND new_runs = 1), "
			  "group_concat(event, ', ') FILTER (WHERE verdict = 'not counted'), "
			  "sum(base_runs IS NULL OR new_runs IS NULL) FROM (%s)",
			  failures[fail_on], compare_sql);
	struct error err;
	AUTO_FINALIZE sqlite3_stmt *row =
		parameters_prepare(&gatherer->parameters, gatherer->db, tally, &err);

	if (!row || (!db_next_row(row) && !db_ended_well(row, &err)))
		return say_failure(&err);
	if (!sqlite3_column_int(row, 1))
		return say_error("no event was counted on both sides");
	if (*db_column_text(row, 3))
		say_warning("not counted on both sides, so not judged: %s", db_column_text(row, 3));
	if (sqlite3_column_int(row, 2))
		say_note("with one run a side the noise is unknown, so but for small counts the "
			 "tolerance alone decides");
	if (sqlite3_column_int(row, 4))
		say_note(
			"perf stat -r printed a mean and its standard error, but not how many runs "
			"there were; assuming 3, which widens the interval if there were more");
	return sqlite3_column_int(row, 0) ? EXIT_FAULT_FOUND : EXIT_DONE;
}

static int run(const struct args *args)
{
	const struct given_option *versus = args_next(args, "vs", NULL);
	const size_t base_count = versus ? versus->operands_before : 0;
	AUTO(gatherer_close) struct gatherer gatherer = { 0 };
	AUTO(report_close) struct report report = { 0 };
	struct error err;
	double tolerance = USUAL_TOLERANCE_PERCENT;
	int fail_on = 0;

	if (!base_count || base_count == args->operands.count || args_next(args, "vs", versus))
		return say_error("compare needs BASE... --vs NEW..., with runs on both sides");
	if (!args_percent(args, "tolerance", &tolerance, &err) ||
	    !args_choice(args, "fail-on", &fail_on, &err) || !report_parse(&report, args, &err) ||
	    !gatherer_open(&gatherer, "runs", &err))
		return say_failure(&err);
	for (size_t i = 0; i < args->operands.count; i++)
		if (!add_runs(&gatherer, args, args->operands.items[i], i >= base_count, &err))
			return say_failure(&err);
	parameters_set_real(&gatherer.parameters, ":tolerance", tolerance);
	if (!gatherer_print(&gatherer, &report, compare_sql, styles, &err))
		return say_failure(&err);
	return report.shows_sql ? EXIT_DONE : conclude(&gatherer, fail_on);
}

const struct command compare_command = {
	.name = "compare",
	.topic = TOPIC_CHANGE,
	.summary = "say whether two sets of counted runs agree",
	.operands = "BASE... --vs NEW...",
	.description =
		"Compares runs of 'pconv stat -o' or 'perf stat record', -x or -j, event by\n"
		"event: agree, differ or too noisy. Exits with 1 if a change exceeds both the\n"
		"tolerance and the noise. With one run a side, only the noise of small counts is\n"
		"known.\n",
	.examples = "pconv compare old-*.data --vs new-*.data\n"
		    "pconv compare main.db --vs branch.db --event instructions --tolerance 2\n"
		    "pconv compare main.db --vs branch.db --event elapsed --fail-on increase\n",
	.options = OPTION_LISTS(compare_options, PRINTING_OPTIONS),
	.least_operands = 2,
	.most_operands = ANY_NUMBER,
	.run = run,
};
