#include "analyze/summary/summary.h"

#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(summary_totals_sql, "analyze/summary/totals.sql");
EMBED(summary_unnamed_sql, "analyze/summary/unnamed.sql");

static bool read_totals(struct summary *summary, sqlite3 *db, struct error *err)
{
	int64_t *const columns[] = { &summary->samples, &summary->lost,	  &summary->throttles,
				     &summary->events,	&summary->counts, &summary->errors,
				     &summary->warnings };
	AUTO_FINALIZE sqlite3_stmt *query = db_prepare(db, summary_totals_sql, err);

	while (query && db_next_row(query))
		for (size_t i = 0; i < COUNT_OF(columns); i++)
			*columns[i] = sqlite3_column_int64(query, (int)i);
	return query && db_ended_well(query, err);
}

static bool read_unnamed(struct summary *summary, sqlite3 *db, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *query = db_prepare(db, summary_unnamed_sql, err);

	while (query && db_next_row(query))
		vec_push(&summary->unnamed, { .name = xstrdup(db_column_text(query, 0)),
					      .percent = sqlite3_column_double(query, 1),
					      .reason = xstrdup(db_column_text(query, 2)),
					      .advice = xstrdup(db_column_text(query, 3)) });
	return query && db_ended_well(query, err);
}

bool summary_read(struct summary *summary, sqlite3 *db, struct error *err)
{
	return read_totals(summary, db, err) && read_unnamed(summary, db, err);
}

void summary_free(struct summary *summary)
{
	vec_each(object, &summary->unnamed) {
		free(object->name);
		free(object->reason);
		free(object->advice);
	}
	vec_free(&summary->unnamed);
}
