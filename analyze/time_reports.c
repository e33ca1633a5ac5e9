/* timeline and offcpu. */
#include "analyze/report_parts.h"

#include <inttypes.h>

EMBED(report_timeline_span_sql, "analyze/reports/timeline_span.sql");
EMBED(report_timeline_sql, "analyze/reports/timeline.sql");
EMBED(report_offcpu_sql, "analyze/reports/offcpu.sql");

enum {
	USUAL_BUCKETS = 20,
	MOST_BUCKETS = 1000000,
};

/* An empty span has its last before its first. */
static bool find_span(const struct selection *selection, struct number_range *span,
		      struct error *err)
{
	const struct filters *filters = selection->filters;
	AUTO_FREE char *from = selection_bound_sql(selection, &filters->from, "r");
	AUTO_FREE char *to = selection_bound_sql(selection, &filters->to, "r");
	AUTO_FREE char *sql = template_fill(report_timeline_span_sql, { "from", from },
					    { "to", filters->to.is_given ? to : "NULL" },
					    { "recordings", selection->recording_ids.chars });
	AUTO_FINALIZE sqlite3_stmt *row = db_prepare(selection->db, sql, err);

	if (!row)
		return false;
	*span = (struct number_range){ 0, -1 };
	if (db_next_row(row) && sqlite3_column_type(row, 1) == SQLITE_INTEGER &&
	    sqlite3_column_int64(row, 0) <= sqlite3_column_int64(row, 1))
		*span = (struct number_range){ sqlite3_column_int64(row, 0),
					       sqlite3_column_int64(row, 1) };
	return db_ended_well(row, err);
}

/* The least of 1, 2, 5, 10, 20... that covers the span in the usual number of buckets. */
static int64_t round_width(const struct number_range *span)
{
	static const int64_t steps[] = { 1, 2, 5 };

	for (int64_t power = 1;; power *= 10)
		for (size_t i = 0; i < COUNT_OF(steps); i++)
			if (span->last / (steps[i] * power) - span->first / (steps[i] * power) <
			    USUAL_BUCKETS)
				return steps[i] * power;
}

static char *fill_timeline(const struct selection *selection, const struct number_range *span,
			   int64_t bucket_ns)
{
	AUTO_FREE char *width = xasprintf("%" PRId64, bucket_ns);
	AUTO_FREE char *first = xasprintf("%" PRId64, span->first / bucket_ns);
	AUTO_FREE char *last = xasprintf("%" PRId64, span->last < 0 ? -1 : span->last / bucket_ns);
	AUTO_FREE char *weighted = selection_weighted_sql(selection, WITH_TIME);
	AUTO_FREE char *start = selection_start_sql(selection, "r");
	AUTO_FREE char *on_cpus =
		selection_conditions_sql(selection, &(struct filter_columns){ .cpu = "r.cpu" });

	return template_fill(report_timeline_sql, { "first", first }, { "last", last },
			     { "width", width }, { "weighted", weighted }, { "start", start },
			     { "on_cpus", on_cpus }, { "events", selection->event_ids.chars },
			     { "recordings", selection->recording_ids.chars },
			     { "unit", unit_sql(selection->event) });
}

char *timeline_sql(const struct selection *selection, int64_t *bucket_ns, struct error *err)
{
	struct number_range span;

	if (!selection_has_times(selection, err) || !find_span(selection, &span, err))
		return NULL;
	if (!*bucket_ns)
		*bucket_ns = round_width(&span);
	if ((span.last - span.first) / *bucket_ns < MOST_BUCKETS)
		return fill_timeline(selection, &span, *bucket_ns);
	error_set(err, "that makes over %d buckets; widen --bucket, or narrow --from and --to",
		  MOST_BUCKETS);
	return NULL;
}

/* A wait that crosses an edge of the window counts for the part inside. */
static char *fill_offcpu(const struct selection *selection)
{
	const struct filters *filters = selection->filters;
	AUTO_FREE char *from = selection_bound_sql(selection, &filters->from, "o");
	AUTO_FREE char *to = selection_bound_sql(selection, &filters->to, "o");
	AUTO_FREE char *conditions = selection_conditions_sql(
		selection, &(struct filter_columns){ .task = "o", .cpu = "o.cpu" });
	AUTO(text_free) struct text duration = { 0 };
	AUTO(text_free) struct text where = { 0 };

	text_add(&duration, "o.duration_ns");
	text_add(&where, conditions);
	if (filters->from.is_given) {
		text_printf(&duration, "\n    - max(0, %s - o.start_ts)", from);
		text_printf(&where, "AND o.end_ts > %s\n", from);
	}
	if (filters->to.is_given) {
		text_printf(&duration, "\n    - max(0, o.end_ts - (%s))", to);
		text_printf(&where, "AND o.start_ts < %s\n", to);
	}
	return template_fill(report_offcpu_sql, { "duration", duration.chars },
			     { "conditions", where.chars },
			     { "recordings", selection->recording_ids.chars });
}

char *offcpu_sql(const struct selection *selection, struct error *err)
{
	if (selection_has_row(selection, "off_cpu", "duration_ns IS NOT NULL"))
		return fill_offcpu(selection);
	if (selection_has_row(selection, "off_cpu", "source = 'sched_switch'"))
		error_set(err, "sched_switch shows threads leave the CPU, but their return only if "
			       "all CPUs are recorded; add --switch-events or -a");
	else
		error_set(err, "no thread was seen to leave the CPU and return; record with "
			       "--switch-events, and add -e sched:sched_switch -g for stacks");
	return NULL;
}

bool offcpu_has_unended_waits(const struct selection *selection)
{
	AUTO_FREE char *conditions = selection_conditions_sql(
		selection, &(struct filter_columns){ .task = "o", .cpu = "o.cpu" });
	AUTO_FREE char *unended =
		xasprintf("duration_ns IS NULL AND tid <> 0 AND (SELECT end_ts FROM thread "
			  "WHERE id = o.thread_id) IS NULL %s",
			  conditions);

	return selection_has_row(selection, "off_cpu o", unended);
}
