/* diff and compare. */
#include "analyze/report_parts.h"

EMBED(report_diff_side_sql, "analyze/reports/diff_side.sql");
EMBED(report_diff_sql, "analyze/reports/diff.sql");
EMBED(report_compare_side_sql, "analyze/reports/compare_side.sql");
EMBED(report_compare_sql, "analyze/reports/compare.sql");

const struct gathering diff_gathering = {
	.table = "sides",
	.columns =
		"is_after, function, dso, linkage_name, self, total, self_samples, total_samples",
};

const struct gathering compare_gathering = {
	.table = "runs",
	.columns = "is_new, uid, run, event, twin, unit, value",
};

char *diff_side_sql(const struct selection *selection, bool is_after)
{
	AUTO_FREE char *functions = functions_table_sql(selection);

	return template_fill(report_diff_side_sql, { "functions", functions },
			     { "db", selection->schema }, { "side", is_after ? "1" : "0" });
}

char *diff_sql(const struct known_event *event, bool as_shares)
{
	return template_fill(report_diff_sql, { "scale", as_shares ? "100.0 / sum(self)" : "1" },
			     { "is_share", as_shares ? "1" : "0" },
			     { "unit", as_shares ? "'percent'" : unit_sql(event) });
}

static bool check_has_runs(const struct selection *selection, struct error *err)
{
	return selection_has_row(selection, "counter_summary", "source = 'stat'") ||
	       fail(err, "there are no counted runs; 'pconv stat -o FILE' and 'perf stat "
			 "record' make them, and 'pconv diff' compares samples");
}

static bool add_event_condition(struct text *sql, const struct selection *selection,
				struct error *err)
{
	AUTO(text_free) struct text ids = { 0 };
	struct event_match match;

	if (!selection->filters->event)
		return true;
	if (!selection_match_event(selection, selection->filters->event, &match, err))
		return false;
	vec_each(event, &selection->events)
		if (event_matches(event, &match))
			sql_list_add(&ids, event->id);
	text_printf(sql, "WHERE e.id IN (%s)", text_chars(&ids));
	return true;
}

char *compare_side_sql(const struct selection *selection, bool is_new, struct error *err)
{
	AUTO(text_free) struct text only_events = { 0 };

	if (!check_has_runs(selection, err) || !add_event_condition(&only_events, selection, err))
		return NULL;
	return template_fill(report_compare_side_sql, { "db", selection->schema },
			     { "side", is_new ? "1" : "0" },
			     { "only_events", text_chars(&only_events) },
			     { "recordings", selection->recording_ids.chars });
}

char *compare_sql(double tolerance_percent)
{
	AUTO_FREE char *tolerance = xasprintf("%.15g", tolerance_percent);

	return template_fill(report_compare_sql, { "tolerance", tolerance });
}
