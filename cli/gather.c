#include "cli/gather.h"

#include "formats/db/database.h"
#include "formats/db/statement.h"

bool gatherer_open(struct gatherer *gatherer, const struct gathering *gathering, struct error *err)
{
	gatherer->gathering = gathering;
	text_printf(&gatherer->script, "CREATE TEMP TABLE %s (%s);\n", gathering->table,
		    gathering->columns);
	gatherer->db = db_open_scratch(err);
	return gatherer->db && db_run(gatherer->db, gatherer->script.chars, err) &&
	       db_run(gatherer->db, "BEGIN", err);
}

void gatherer_close(struct gatherer *gatherer)
{
	sqlite3_close(gatherer->db);
	text_free(&gatherer->script);
}

/* In hex if the path would be unsafe on a terminal. */
static char *path_as_sql(const char *path)
{
	AUTO(text_free) struct text text = { 0 };

	text_add_printable(&text, path, strlen(path));
	if (text.length == strlen(path))
		return db_format("%Q", path);
	text_clear(&text);
	for (; *path; path++)
		text_printf(&text, "%02x", (uint8_t)*path);
	return xasprintf("CAST(x'%s' AS TEXT)", text.chars);
}

static bool add_to_script(struct gatherer *gatherer, const struct report *report, const char *sql,
			  struct error *err)
{
	if (!db_is_sqlite_file(report->source))
		return fail(err, "--show-sql needs a database here, for the script to attach; "
				 "make one with 'pconv convert'");
	AUTO_FREE char *path = path_as_sql(sqlite3_db_filename(report->db, "main"));
	AUTO_FREE char *step =
		db_format("\nATTACH %s AS source;\nINSERT INTO %s\n%.*s;\nDETACH source;\n", path,
			  gatherer->gathering->table, (int)strlen(sql) - 1, sql);

	text_add(&gatherer->script, step);
	return true;
}

bool gatherer_add(struct gatherer *gatherer, const struct report *report, const char *sql,
		  struct error *err)
{
	if (report->shows_sql)
		return add_to_script(gatherer, report, sql, err) ||
		       fail_in(err, "%s", report->source);
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(report->db, sql, err);

	return (rows && db_copy_rows(rows, gatherer->db, gatherer->gathering->table, err)) ||
	       fail_in(err, "%s", report->source);
}

bool gatherer_print(const struct gatherer *gatherer, const struct report *report, const char *sql,
		    const struct column_style *styles, struct error *err)
{
	if (report->shows_sql) {
		printf("%s\n", gatherer->script.chars);
		show_sql(sql, &report->rows);
		return true;
	}
	AUTO_FINALIZE sqlite3_stmt *query = db_prepare(gatherer->db, sql, err);

	return query && rows_print(&report->rows, query, styles, err);
}
