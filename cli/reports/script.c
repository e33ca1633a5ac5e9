#include "cli/reports/script.h"

#include "analyze/select/parameters.h"
#include "formats/db/statement.h"

#include <inttypes.h>
#include <stdio.h>

#define STAND_INS "FROM sqlite_temp_master WHERE type <> 'index' AND name NOT GLOB 'selected_*'"

void script_add_text(struct text *script, const char *text)
{
	AUTO(text_free) struct text printable = { 0 };
	AUTO_FREE char *quoted = db_format("%Q", text);

	text_add_printable(&printable, text, strlen(text));
	if (printable.length == strlen(text)) {
		text_add(script, quoted);
		return;
	}
	text_add(script, "CAST(x'");
	for (; *text; text++)
		text_printf(script, "%02x", (uint8_t)*text);
	text_add(script, "' AS TEXT)");
}

static void add_value(struct text *script, sqlite3_stmt *row, int column)
{
	const int type = sqlite3_column_type(row, column);

	if (type == SQLITE_FLOAT) {
		AUTO_FREE char *real = db_format("%!.17g", sqlite3_column_double(row, column));

		text_add(script, real);
	} else if (type == SQLITE_INTEGER || type == SQLITE_NULL) {
		text_add(script, type == SQLITE_NULL ? "NULL" : db_column_text(row, column));
	} else {
		script_add_text(script, db_column_text(row, column));
	}
}

bool script_add_rows(struct text *script, const char *table, sqlite3_stmt *rows, struct error *err)
{
	while (db_next_row(rows)) {
		text_printf(script, "INSERT INTO %s VALUES (", table);
		for (int i = 0; i < sqlite3_column_count(rows); i++) {
			text_add(script, i ? ", " : "");
			add_value(script, rows, i);
		}
		text_add(script, ");\n");
	}
	return db_ended_well(rows, err);
}

bool script_needs_stand_ins(sqlite3 *db)
{
	int64_t count = 0;
	struct error ignored; /* the report meets it too */

	return db_integer(db, "SELECT count(*) " STAND_INS, &count, &ignored) && count;
}

static bool add_table_rows(struct text *script, sqlite3 *db, const char *table, struct error *err)
{
	AUTO_FREE char *sql = xasprintf("SELECT * FROM temp.%s", table);
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(db, sql, err);

	return rows && script_add_rows(script, table, rows, err);
}

bool script_add_stand_ins(struct text *script, sqlite3_stmt *query, struct error *err)
{
	/* Whatever the text names, whatever those name, and so on. */
	static const char needed_sql[] =
		"WITH RECURSIVE stand_ins AS (SELECT * " STAND_INS
		"), needed (type, name, sql) AS ("
		" SELECT NULL, NULL, ?1 || ?2 UNION SELECT s.type, s.name, s.sql"
		" FROM needed n, stand_ins s WHERE n.type IS NOT 'table'"
		" AND n.sql || ' ' GLOB '*[^a-z_.]' || s.name || '[^a-z_]*') "
		"SELECT name, substr(sql, length('CREATE ')), type = 'table' FROM needed "
		"WHERE name IS NOT NULL";
	sqlite3 *db = sqlite3_db_handle(query);
	AUTO_FINALIZE sqlite3_stmt *needed = db_prepare(db, needed_sql, err);
	AUTO(text_free) struct text rest = *script;

	*script = (struct text){ 0 };
	if (!needed)
		return false;
	sqlite3_bind_text(needed, 1, text_chars(&rest), -1, SQLITE_STATIC);
	sqlite3_bind_text(needed, 2, sqlite3_sql(query), -1, SQLITE_STATIC);
	while (db_next_row(needed)) {
		text_printf(script, "CREATE TEMP%s;\n", db_column_text(needed, 1));
		if (sqlite3_column_int(needed, 2) &&
		    !add_table_rows(script, db, db_column_text(needed, 0), err))
			return false;
		text_add_char(script, '\n');
	}
	text_add(script, text_chars(&rest));
	return db_ended_well(needed, err);
}

void script_print(struct text *script, sqlite3_stmt *query, const struct row_options *rows)
{
	sql_add_statement(script, query);
	if (rows->is_limit_given && rows->limit != ALL_ROWS)
		text_printf(script, "\nLIMIT %" PRId64, rows->limit);
	printf("%s;\n", script->chars);
	fflush(stdout);
}
