#include "formats/db/views.h"

#include "base/embed.h"
#include "base/text.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"

#include <string.h>

EMBED(views_schema_sql, "schema.sql");

enum object_column {
	OBJECT_TYPE,
	OBJECT_NAME,
	OBJECT_SQL,
};

/* SQLite starts the stored text of every view with exactly this. */
static const char view_start[] = "CREATE VIEW";

/* SQLite builds its objects from the stored text alone, so the text is what must be right. */
static bool has_object(sqlite3_stmt *theirs, const char *name, const char *start, bool is_whole,
		       bool *is_there, struct error *err)
{
	sqlite3_bind_text(theirs, 1, name, -1, SQLITE_TRANSIENT);
	const char *sql = db_next_row(theirs) ? db_column_text(theirs, 0) : "";

	*is_there = strncmp(sql, start, strlen(start) + is_whole) == 0;
	return db_ended_well(theirs, err);
}

static bool compare(sqlite3 *db, sqlite3 *model, struct text *stand_ins, char **stale,
		    struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *ours = db_prepare(
		model, "SELECT type, name, sql FROM sqlite_master WHERE type IN ('table', 'view')",
		err);
	AUTO_FINALIZE sqlite3_stmt *theirs = db_prepare(
		db, "SELECT sql FROM sqlite_master WHERE name = ? AND type IN ('table', 'view')",
		err);

	if (!ours || !theirs)
		return false;
	while (db_next_row(ours)) {
		const bool is_view = strcmp(db_column_text(ours, OBJECT_TYPE), "view") == 0;
		const char *name = db_column_text(ours, OBJECT_NAME);
		const char *sql = db_column_text(ours, OBJECT_SQL);
		bool is_there;

		if (!has_object(theirs, name, is_view ? sql : "CREATE TABLE", is_view, &is_there,
				err))
			return false;
		if (!is_view && !is_there)
			return fail(err,
				    "the database is damaged (it has no table %s); convert its "
				    "recordings again",
				    name);
		if (!is_there && !*stale)
			*stale = xstrdup(name);
		if (is_view)
			text_printf(stand_ins, "CREATE TEMP VIEW%s\n;", sql + strlen(view_start));
	}
	return db_ended_well(ours, err);
}

bool db_use_own_views(sqlite3 *db, char **stale, struct error *err)
{
	AUTO_DB_CLOSE sqlite3 *model = db_open_scratch(err);
	AUTO(text_free) struct text stand_ins = { 0 };

	*stale = NULL;
	return model && db_run(model, views_schema_sql, err) &&
	       compare(db, model, &stand_ins, stale, err) &&
	       (!*stale || db_run(db, text_chars(&stand_ins), err));
}
