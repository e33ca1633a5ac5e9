#include "analyze/reports/overview/overview.h"

#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(overview_recorded_sql, "analyze/reports/overview/recorded.sql");
EMBED(overview_verdict_sql, "analyze/reports/overview/verdict.sql");
EMBED(overview_time_sql, "analyze/reports/overview/time.sql");
EMBED(overview_functions_sql, "analyze/reports/overview/functions.sql");
EMBED(overview_waits_sql, "analyze/reports/overview/waits.sql");
EMBED(overview_spans_sql, "analyze/reports/overview/spans.sql");
EMBED(overview_counts_sql, "analyze/reports/overview/counts.sql");
EMBED(overview_metrics_sql, "analyze/reports/overview/metrics.sql");
EMBED(overview_next_sql, "analyze/reports/overview/next.sql");

static const struct {
	const char *name, *sql;
} sections[] = {
	{ "recorded", overview_recorded_sql }, { "verdict", overview_verdict_sql },
	{ "time", overview_time_sql },	       { "functions", overview_functions_sql },
	{ "waits", overview_waits_sql },       { "spans", overview_spans_sql },
	{ "counts", overview_counts_sql },     { "metrics", overview_metrics_sql },
	{ "next", overview_next_sql },
};

bool overview_make(struct selection *selection, struct error *err)
{
	parameters_set_integer(&selection->parameters, ":is_filtered",
			       selection_is_filtered(selection));
	parameters_set_text(&selection->parameters, ":event",
			    selection->event ? selection->event->label : NULL);
	parameters_set_text(&selection->parameters, ":mode", selection->filters->mode);
	if (!db_run(selection->db,
		    "CREATE TEMP TABLE overview (section, name, detail, value, unit, percent)",
		    err))
		return false;
	for (size_t i = 0; i < COUNT_OF(sections); i++) {
		AUTO_FREE char *sql = xasprintf("INSERT INTO overview SELECT '%s', * FROM (\n%s)",
						sections[i].name, sections[i].sql);
		AUTO_FINALIZE sqlite3_stmt *insert = selection_prepare(selection, sql, err);

		if (!insert || !db_step_once(insert, err))
			return false;
	}
	return true;
}
