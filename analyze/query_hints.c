#include "analyze/query_hints.h"

#include "analyze/select/similar_names.h"
#include "formats/db/statement.h"

#include <string.h>

/* Temporary ones stand in for those that an older database lacks. */
#define VIEWS                                                                                      \
	"SELECT name FROM (SELECT name, type FROM sqlite_master UNION SELECT name, type FROM "     \
	"sqlite_temp_master WHERE name NOT GLOB '_*') WHERE type = 'view'"
/* The views whose names are words of the query, %Q. */
#define VIEWS_USED VIEWS " AND lower(' ' || %Q || ' ') GLOB '*[^a-z_.]' || name || '[^a-z_]*'"

/* What follows `start` in the message, less any "table." before it. NULL for another message. */
static const char *name_after(const char *message, const char *start)
{
	if (strncmp(message, start, strlen(start)) != 0)
		return NULL;
	const char *dot = strrchr(message, '.');

	return dot ? dot + 1 : message + strlen(start);
}

static void add_rows(struct text *hint, sqlite3 *db, const char *sql)
{
	struct error ignored; /* the message does without */
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(db, sql, &ignored);

	while (rows && db_next_row(rows))
		text_add(hint, db_column_text(rows, 0));
}

static void hint_at_view(struct text *hint, sqlite3 *db, const char *name)
{
	near_names_add(hint, db, VIEWS, name);
	if (!hint->length)
		add_rows(hint, db,
			 "SELECT '; the views are ' || group_concat(name, ', ') FROM (" VIEWS
			 " ORDER BY name)");
}

static void hint_at_column(struct text *hint, sqlite3 *db, const char *sql, const char *name)
{
	AUTO_FREE char *columns = db_format(
		"SELECT DISTINCT c.name FROM (" VIEWS_USED ") v, pragma_table_info(v.name) c", sql);
	AUTO_FREE char *lists =
		db_format("SELECT '; ' || v.name || ' has ' || group_concat(c.name, ', ') "
			  "FROM (" VIEWS_USED ") v, pragma_table_info(v.name) c GROUP BY v.name",
			  sql);

	add_rows(hint, db, lists);
	near_names_add(hint, db, columns, name);
}

void hint_at_query_fault(sqlite3 *db, const char *sql, struct error *err)
{
	AUTO(text_free) struct text hint = { 0 };
	AUTO_FREE char *message = xstrdup(err->message);
	const char *view = name_after(message, "no such table: ");
	const char *column = name_after(message, "no such column: ");

	if (view)
		hint_at_view(&hint, db, view);
	else if (column)
		hint_at_column(&hint, db, sql, column);
	else if (strstr(message, "readonly database") || strstr(message, "too many attached"))
		text_add(&hint, "; pconv sql only reads, and only its SOURCE (TEMP tables work)");
	else if (strcmp(message, "near \".\": syntax error") == 0)
		text_add(&hint, "; dot commands belong to the sqlite3 shell");
	error_set(err, "%s%s", message, text_chars(&hint));
}
