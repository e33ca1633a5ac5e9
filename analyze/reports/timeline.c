#include "analyze/reports/timeline.h"

#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(timeline_span_sql, "analyze/reports/timeline_span.sql");
EMBED(timeline_sql, "analyze/reports/timeline.sql");

enum {
	USUAL_BUCKETS = 20,
	MOST_BUCKETS = 1000000,
};

/* An empty span has its last before its first. */
static bool find_span(struct selection *selection, struct number_range *span, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *row = selection_prepare(selection, timeline_span_sql, err);

	if (!row)
		return false;
	*span = (struct number_range){ 0, -1 };
	if (db_next_row(row) && sqlite3_column_type(row, 1) == SQLITE_INTEGER &&
	    sqlite3_column_int64(row, 0) <= sqlite3_column_int64(row, 1))
		*span = (struct number_range){ sqlite3_column_int64(row, 0),
					       sqlite3_column_int64(row, 1) };
	return db_ended_well(row, err);
}

static int64_t bucket_of(int64_t ns, int64_t width)
{
	return ns / width - (ns % width < 0);
}

/* The least of 1, 2, 5, 10, 20... that covers the span in the usual number of buckets. */
static int64_t round_width(const struct number_range *span)
{
	static const int64_t steps[] = { 1, 2, 5 };

	for (int64_t power = 1;; power *= 10)
		for (size_t i = 0; i < COUNT_OF(steps); i++)
			if (bucket_of(span->last, steps[i] * power) -
				    bucket_of(span->first, steps[i] * power) <
			    USUAL_BUCKETS)
				return steps[i] * power;
}

bool timeline_choose_buckets(struct selection *selection, int64_t *bucket_ns, struct error *err)
{
	struct parameters *parameters = &selection->parameters;
	struct number_range span;

	if (!selection_has_times(selection, err) || !find_span(selection, &span, err))
		return false;
	if (!*bucket_ns)
		*bucket_ns = round_width(&span);
	if ((span.last - span.first) / *bucket_ns >= MOST_BUCKETS)
		return fail(err,
			    "that makes over %d buckets; widen --bucket, or narrow --from and --to",
			    MOST_BUCKETS);
	parameters_set_integer(parameters, ":bucket_ns", *bucket_ns);
	parameters_set_integer(parameters, ":first_bucket", bucket_of(span.first, *bucket_ns));
	parameters_set_integer(parameters, ":last_bucket", bucket_of(span.last, *bucket_ns));
	return true;
}
