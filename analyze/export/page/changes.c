#include "analyze/export/page/changes.h"

#include "analyze/export/json.h"
#include "base/embed.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"

EMBED(page_diff_side_sql, "analyze/reports/diff_side.sql");
EMBED(page_diff_sql, "analyze/reports/diff.sql");

enum {
	MOST_CHANGES = 200,
};

static bool copy_side(sqlite3 *db, struct selection *side, bool is_after, struct error *err)
{
	AUTO(text_free) struct text columns = { 0 };

	parameters_set_integer(&side->parameters, ":is_after", is_after);
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(side, page_diff_side_sql, err);

	if (!rows)
		return false;
	for (int i = 0; i < sqlite3_column_count(rows); i++)
		text_add_item(&columns, sqlite3_column_name(rows, i));
	AUTO_FREE char *create = xasprintf("CREATE TABLE IF NOT EXISTS sides (%s)", columns.chars);

	return db_run(db, create, err) && db_copy_rows(rows, db, "sides", err);
}

static bool add_rows(struct text *json, sqlite3 *db, bool as_shares, struct error *err)
{
	AUTO(parameters_free) struct parameters parameters = { 0 };
	AUTO_FREE char *sql = xasprintf("%s LIMIT %d", page_diff_sql, MOST_CHANGES);

	parameters_set_integer(&parameters, ":as_shares", as_shares);
	AUTO_FINALIZE sqlite3_stmt *rows = parameters_prepare(&parameters, db, sql, err);

	json_add_key(json, as_shares ? "share_changes" : "changes");
	return rows && json_add_rows(json, rows, err);
}

bool changes_add(struct text *json, struct selection *before, struct selection *after,
		 struct error *err)
{
	AUTO_DB_CLOSE sqlite3 *db = db_open_scratch(err);

	return db && db_run(db, "BEGIN", err) && copy_side(db, before, false, err) &&
	       copy_side(db, after, true, err) && add_rows(json, db, false, err) &&
	       add_rows(json, db, true, err);
}
