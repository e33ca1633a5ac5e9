#include "cli/gather.h"

#include "analyze/template.h"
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

/* The script attaches a database. Of a recording, which it cannot, it holds the rows. */
static bool is_attached(const struct report *report)
{
	return report->shows_sql && source_is_database(report->source);
}

void gatherer_prepare(struct report *report)
{
	report->selection.is_for_shell = is_attached(report);
	report->selection.schema = is_attached(report) ? "source." : "";
}

static void add_query_to_script(struct gatherer *gatherer, const struct report *report,
				const char *sql)
{
	AUTO_FREE char *path = path_as_sql(sqlite3_db_filename(report->db, "main"));
	AUTO_FREE char *step =
		db_format("\nATTACH %s AS source;\nINSERT INTO %s\n%.*s;\nDETACH source;\n", path,
			  gatherer->gathering->table, (int)strlen(sql) - 1, sql);

	text_add(&gatherer->script, step);
}

static char *literal(sqlite3_stmt *row, int column)
{
	switch (sqlite3_column_type(row, column)) {
	case SQLITE_INTEGER:
		return db_format("%lld", sqlite3_column_int64(row, column));
	case SQLITE_FLOAT:
		return db_format("%!.17g", sqlite3_column_double(row, column));
	default:
		return db_format("%Q", sqlite3_column_text(row, column));
	}
}

static bool add_rows_to_script(struct gatherer *gatherer, sqlite3_stmt *rows, struct error *err)
{
	text_add_char(&gatherer->script, '\n');
	while (db_next_row(rows)) {
		AUTO(text_free) struct text values = { 0 };

		for (int i = 0; i < sqlite3_column_count(rows); i++) {
			AUTO_FREE char *value = literal(rows, i);

			text_add_item(&values, value);
		}
		text_printf(&gatherer->script, "INSERT INTO %s VALUES (%s);\n",
			    gatherer->gathering->table, values.chars);
	}
	return db_ended_well(rows, err);
}

bool gatherer_add(struct gatherer *gatherer, const struct report *report, const char *sql,
		  struct error *err)
{
	if (is_attached(report)) {
		add_query_to_script(gatherer, report, sql);
		return true;
	}
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(report->db, sql, err);
	const int64_t rows_before = sqlite3_total_changes(gatherer->db);

	if (!rows || !(report->shows_sql
			       ? add_rows_to_script(gatherer, rows, err)
			       : db_copy_rows(rows, gatherer->db, gatherer->gathering->table, err)))
		return fail_in(err, "%s", report->source);
	gatherer->rows_added = sqlite3_total_changes(gatherer->db) - rows_before;
	return true;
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
