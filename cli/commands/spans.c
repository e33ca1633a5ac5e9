#include "analyze/select/similar_names.h"
#include "cli/reports/report.h"
#include "formats/db/facts.h"
#include "formats/db/statement.h"

EMBED(spans_sql, "analyze/reports/waits/spans.sql");
EMBED(spans_histogram_sql, "analyze/reports/waits/spans_histogram.sql");
EMBED(spans_slowest_sql, "analyze/reports/waits/spans_slowest.sql");

enum {
	SLOWEST_ROWS = 10,
};

static const struct option_spec spans_options[] = {
	{ "kind", 0, "KIND", "only syscall, futex, lock, block or function" },
	{ "histogram", 0, NULL, "print only the histogram of NAME's durations" },
	{ "slowest", 0, NULL, "print only the slowest spans, with their times and stacks" },
	{ 0 },
};

#define LATENCY_STYLE(name, title)                                                                 \
	{                                                                                          \
		.column = (name), .wording = WORD_LATENCY, .heading = (title)                      \
	}

static const struct column_style total_styles[] = {
	NAME_STYLE("name"),
	COUNT_STYLE("calls"),
	COUNT_STYLE("errors"),
	LATENCY_STYLE("total_ns", "total"),
	LATENCY_STYLE("p50_ns", "median"),
	LATENCY_STYLE("p99_ns", "p99"),
	LATENCY_STYLE("max_ns", "max"),
	COUNT_STYLE("unmatched"),
	{ 0 },
};

static const struct column_style histogram_styles[] = {
	HIDDEN_STYLE("name"),
	LATENCY_STYLE("from_ns", "from"),
	LATENCY_STYLE("to_ns", "under"),
	COUNT_STYLE("calls"),
	LATENCY_STYLE("total_ns", "total"),
	{ "percent_of_peak", WORD_BAR, .heading = "" },
	{ 0 },
};

static const struct column_style slowest_styles[] = {
	HIDDEN_STYLE("kind"),
	NAME_STYLE("name"),
	LATENCY_STYLE("duration_ns", "took"),
	{ "time_ns", WORD_DURATION, .heading = "at" },
	HIDDEN_STYLE("pid"),
	HIDDEN_STYLE("cpu"),
	{ "outcome", WORD_PLAIN, .heading = "result" },
	HIDDEN_STYLE("result"),
	HIDDEN_STYLE("error"),
	NAME_STYLE("stack"),
	HIDDEN_STYLE("start_ts"),
	HIDDEN_STYLE("recording_id"),
	HIDDEN_STYLE("start_sample_id"),
	{ 0 },
};

static const char on_some_cpus[] =
	"key = 'nrcpus_online' AND CAST(value AS INTEGER) > ("
	"SELECT count(DISTINCT cpu) FROM stream s JOIN event e ON e.id = s.event_id "
	"WHERE e.recording_id = metadata.recording_id AND e.kind = 'tracepoint' "
	"HAVING count(cpu) = count(*) AND min(cpu) >= 0)";

static bool check_has_spans(struct report *report, struct error *err)
{
	const struct selection *selection = &report->selection;
	const bool is_thinned =
		selection_has_row(selection, "diagnostic", "code = 'span_event_thinned'");

	vec_each(event, &selection->events)
		if (!db_require_fact(selection->db, "span", event->recording_id, err))
			return false;
	if (selection_has_row(selection, "span_name", "true")) {
		if (is_thinned)
			say_warning("%s: leaving out events that were not recorded every time; "
				    "record them with -c 1",
				    report->source);
		if (selection_has_row(selection, "metadata", on_some_cpus))
			say_warning(
				"%s: only some CPUs were recorded, so two calls of a thread that "
				"ran elsewhere between them can count as one long call",
				report->source);
		return true;
	}
	if (is_thinned)
		return fail(err, "its events were not recorded every time, so they give no "
				 "durations; record them with -c 1");
	return fail(err, "nothing was seen to begin and end; record with --syscalls, --probe "
			 "BINARY:FUNCTION, or -e 'lock:contention_*'");
}

static bool check_has(const struct selection *selection, const char *column, const char *word,
		      struct error *err)
{
	AUTO_FREE char *condition = db_format("%s = %Q", column, word);
	AUTO_FREE char *known = db_format("SELECT DISTINCT %s FROM span_name", column);
	AUTO(text_free) struct text hint = { 0 };

	if (!word || selection_has_row(selection, "span_name", condition))
		return true;
	near_names_add(&hint, selection->db, known, word);
	return fail(err, "no span has the %s '%s'%s", column, word, text_chars(&hint));
}

static void say_unmatched(struct report *report)
{
	struct error ignored; /* the report meets it too */
	AUTO_FINALIZE sqlite3_stmt *sum = selection_prepare(
		&report->selection,
		"SELECT sum(unmatched), sum(unmatched * (kind = 'block')) FROM selected_span_total",
		&ignored);

	if (sum && db_next_row(sum) && sqlite3_column_int64(sum, 0))
		say_note("%s: %s unmatched: a start or an end has no duration if its partner is "
			 "outside the recording, never came, or may have been lost",
			 report->source, db_column_text(sum, 0));
	if (sum && sqlite3_column_int64(sum, 1))
		say_note("%s: any thread may start or end a block request, so only -a sees all",
			 report->source);
}

static bool print_section(struct report *report, const char *sql, const struct column_style *styles,
			  struct error *err)
{
	const struct row_options whole = { .format = FORMAT_TABLE, .limit = ALL_ROWS };
	AUTO_FINALIZE sqlite3_stmt *query = selection_prepare(&report->selection, sql, err);

	return query && rows_print(&whole, query, styles, err) && putchar('\n');
}

static int print(struct report *report, const struct args *args, bool has_name)
{
	const bool shows_all =
		has_name && report->rows.format == FORMAT_TABLE && !report->shows_sql;
	struct error err;

	if (args_has(args, "slowest"))
		return report_finish(report, spans_slowest_sql, slowest_styles);
	report->selection.code_shown = SHOWS_NO_CODE;
	if (args_has(args, "histogram")) {
		if (!report->rows.is_limit_given)
			report->rows.limit = ALL_ROWS;
		return report_finish(report, spans_histogram_sql, histogram_styles);
	}
	if (!report->shows_sql)
		say_unmatched(report);
	if (!shows_all)
		return report_finish(report, spans_sql, total_styles);
	if (!print_section(report, spans_sql, total_styles, &err) ||
	    !print_section(report, spans_histogram_sql, histogram_styles, &err))
		return report_fail(report, &err);
	report->selection.code_shown = SHOWS_STACKS;
	return report_finish(report, spans_slowest_sql, slowest_styles);
}

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	const char *name = args->operands.count > 1 ? args->operands.items[1] : NULL;
	const char *kind = args_text(args, "kind");
	struct parameters *parameters = &report.selection.parameters;
	struct error err;

	if (args_has(args, "histogram") && args_has(args, "slowest"))
		return say_error("give --histogram or --slowest, not both");
	if (args_has(args, "histogram") && !name)
		return say_error("--histogram needs a NAME");
	if (!report_parse(&report, args, &err) ||
	    !report_open(&report, args, args->operands.items[0], &err))
		return say_failure(&err);
	if (!check_has_spans(&report, &err) || !check_has(&report.selection, "kind", kind, &err) ||
	    !check_has(&report.selection, "name", name, &err))
		return report_fail(&report, &err);
	parameters_set_text(parameters, ":name", name);
	parameters_set_text(parameters, ":kind", kind);
	parameters_set_integer(parameters, ":count",
			       report.rows.is_limit_given ? report.rows.limit ?: -1 : SLOWEST_ROWS);
	return print(&report, args, name);
}

const struct command spans_command = {
	.name = "spans",
	.topic = TOPIC_WAITS,
	.summary = "time system calls, locks, block I/O and probed functions",
	.operands = "SOURCE [NAME]",
	.description =
		"Counts calls and errors, and gives their total, median, 99th percentile and\n"
		"longest time. With a NAME, a table adds a histogram and the ten slowest.\n"
		"Needs --syscalls, --probe, or the lock:contention_* or block:block_rq_* events.\n",
	.examples = "pconv spans perf.db\n"
		    "pconv spans perf.db fdatasync --comm postgres\n"
		    "pconv spans perf.db --kind lock --slowest --format json\n",
	.options = OPTION_LISTS(spans_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 2,
	.run = run,
};
