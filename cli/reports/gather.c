#include "cli/reports/gather.h"

#include "cli/reports/script.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"

bool gatherer_open(struct gatherer *gatherer, const char *table, struct error *err)
{
	gatherer->table = table;
	gatherer->db = db_open_scratch(err);
	return gatherer->db && db_run(gatherer->db, "BEGIN", err);
}

void gatherer_close(struct gatherer *gatherer)
{
	sqlite3_close(gatherer->db);
	text_free(&gatherer->script);
	parameters_free(&gatherer->parameters);
}

static bool create_table(struct gatherer *gatherer, sqlite3_stmt *rows, struct error *err)
{
	AUTO(text_free) struct text columns = { 0 };

	for (int i = 0; i < sqlite3_column_count(rows); i++)
		text_add_item(&columns, sqlite3_column_name(rows, i));
	text_printf(&gatherer->script, "CREATE TEMP TABLE %s (%s);\n", gatherer->table,
		    columns.chars);
	return db_run(gatherer->db, gatherer->script.chars, err);
}

/* The shell may have another database open. TEMP views of the same names come before its own. */
static bool add_query_to_script(struct gatherer *gatherer, const struct report *report,
				struct text *step, sqlite3_stmt *rows, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *views = db_prepare(
		report->db,
		"SELECT name FROM sqlite_master WHERE type = 'view' AND name NOT GLOB '*[^a-z_]*' "
		"AND ?1 || ' ' GLOB '* ' || name || '[^a-z_]*'",
		err);
	struct text *script = &gatherer->script;

	if (!views)
		return false;
	text_printf(step, "INSERT INTO %s\n", gatherer->table);
	sql_add_statement(step, rows);
	text_add(step, ";\n");
	sqlite3_bind_text(views, 1, step->chars, -1, SQLITE_TRANSIENT);
	selection_add_drops(&report->selection, step);
	text_add(script, "\nATTACH ");
	script_add_text(script, sqlite3_db_filename(report->db, "main"));
	text_add(script, " AS source;\n");
	while (db_next_row(views)) {
		const char *name = db_column_text(views, 0);

		text_printf(script, "CREATE TEMP VIEW %s AS SELECT * FROM source.%s;\n", name,
			    name);
		text_printf(step, "DROP VIEW temp.%s;\n", name);
	}
	text_printf(script, "\n%sDETACH source;\n", step->chars);
	return db_ended_well(views, err);
}

static bool add_source(struct gatherer *gatherer, struct report *report, const char *sql,
		       struct error *err)
{
	/* The script attaches a database. Of a recording or an older file it holds the rows. */
	const bool is_attached = report->shows_sql && source_is_database(report->source) &&
				 !script_needs_stand_ins(report->db);
	AUTO(text_free) struct text step = { 0 };
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare_for_shell(
		&report->selection, sql, is_attached ? &step : NULL, err);

	if (!rows || (!gatherer->sources++ && !create_table(gatherer, rows, err)))
		return false;
	if (is_attached)
		return add_query_to_script(gatherer, report, &step, rows, err);
	return report->shows_sql ? script_add_rows(&gatherer->script, gatherer->table, rows, err)
				 : db_copy_rows(rows, gatherer->db, gatherer->table, err);
}

bool gatherer_add(struct gatherer *gatherer, struct report *report, const char *sql,
		  struct error *err)
{
	const int64_t rows_before = sqlite3_total_changes(gatherer->db);

	if (!add_source(gatherer, report, sql, err))
		return fail_in(err, "%s", report->source);
	gatherer->rows_added = sqlite3_total_changes(gatherer->db) - rows_before;
	return true;
}

bool gatherer_print(struct gatherer *gatherer, const struct report *report, const char *sql,
		    const struct column_style *styles, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *query =
		parameters_prepare(&gatherer->parameters, gatherer->db, sql, err);

	if (!query || !report->shows_sql)
		return query && rows_print(&report->rows, query, styles, err);
	text_add_char(&gatherer->script, '\n');
	script_print(&gatherer->script, query, &report->rows);
	return true;
}
