#include "analyze/export/fleet/tables.h"

#include "base/embed.h"
#include "base/file.h"
#include "base/text.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"

#include <sys/stat.h>

EMBED(fleet_schema_sql, "schema.sql");
EMBED(fleet_heading_sql, "analyze/export/fleet/heading.sql");
EMBED(fleet_column_sql, "analyze/export/fleet/column.sql");

#define TITLE "-- pconv fleet tables, columns in all: "

/*
 * To export another view, add it here: after the compared views whose ids it holds, and before
 * `recording`. Its columns describe themselves.
 */
static const struct fleet_view views[] = {
	{ .name = "metadata", .order = "recording_id, key", .is_compared = true },
	{ .name = "event", .order = "id" },
	{ .name = "stream", .order = "id" },
	{ .name = "process", .order = "id" },
	{ .name = "thread", .order = "id" },
	{ .name = "dso", .order = "id", .is_compared = true },
	{ .name = "function", .order = "id", .is_compared = true },
	{ .name = "function_symbol", .order = "id" },
	{ .name = "stack",
	  .order = "id",
	  .source = "(SELECT f.recording_id, s.* FROM stack s "
		    "CROSS JOIN function f ON f.id = s.function_id)",
	  .of_frame = " function_id function dso dso_offset file line is_inlined is_kernel symbol "
		      "is_inferred symbol_offset ",
	  .is_compared = true },
	{ .name = "sample", .order = "id", .of_frame = " function dso function_id file line " },
	{ .name = "reading", .order = "sample_id, position" },
	{ .name = "memory_access", .order = "sample_id" },
	{ .name = "counter", .order = "id" },
	{ .name = "event_count", .order = "event_id, run" },
	{ .name = "printed_count", .order = "stream_id, run" },
	{ .name = "metric", .order = "event_id, run" },
	{ .name = "function_profile", .order = "event_id, function_id" },
	{ .name = "dso_profile", .order = "event_id, dso" },
	{ .name = "task_profile", .order = "event_id, thread_id, comm, mode, samples, period" },
	{ .name = "line_profile",
	  .order = "event_id, function_id, dso_offset, file, line, samples, period" },
	{ .name = "thread_state", .order = "id" },
	{ .name = "state_profile", .order = "thread_id, state, duration_ns" },
	{ .name = "span_name", .order = "id" },
	{ .name = "span", .order = "id" },
	{ .name = "throttle", .order = "id" },
	{ .name = "loss", .order = "id" },
	{ .name = "loss_summary", .order = "recording_id, ring, cpu" },
	{ .name = "run", .order = "recording_id, run" },
	{ .name = "event_total", .order = "event_id" },
	{ .name = "audit", .order = "event_id" },
	{ .name = "finding", .order = "id" },
	{ .name = "absent_fact", .order = "recording_id, fact", .is_compared = true },
	{ .name = "recording",
	  .order = "id",
	  .source = "(SELECT id AS recording_id, * FROM recording)" },
};

_Static_assert(COUNT_OF(views) <= FLEET_MOST_TABLES, "room for every view");

static const char *source_of(const struct fleet_table *table)
{
	return table->view->source ?: table->view->name;
}

/* What column.sql gives. */
enum description {
	DESCRIPTION_TYPE,
	DESCRIPTION_IDS_OF,
};

/* The table that shows the ids of the private table `storage`. */
static const struct fleet_table *find_owner(const struct fleet_tables *tables, const char *storage)
{
	for (size_t i = 0; i < tables->count; i++)
		if (storage[0] == '_' && strcmp(storage + 1, views[i].name) == 0)
			return &tables->items[i];
	return NULL;
}

static bool add_column(const struct fleet_tables *tables, struct fleet_table *table,
		       sqlite3_stmt *all, int at, struct error *err)
{
	const char *name = sqlite3_column_name(all, at);
	const bool is_recording = table == &tables->items[tables->count - 1];

	/* The uid, which every table starts with, stands for these. */
	if (!strcmp(name, "recording_id") ||
	    (is_recording && (!strcmp(name, "id") || !strcmp(name, "uid"))))
		return true;
	if (table->view->of_frame && !strcmp(name, "frame_id"))
		return true;

	AUTO_FREE char *word = xasprintf(" %s ", name);
	AUTO_FINALIZE sqlite3_stmt *row = db_prepare(sqlite3_db_handle(all), fleet_column_sql, err);

	if (!row)
		return false;
	sqlite3_bind_text(row, 1, name, -1, SQLITE_STATIC);
	sqlite3_bind_text(row, 2, sqlite3_column_table_name(all, at), -1, SQLITE_STATIC);
	sqlite3_bind_text(row, 3, sqlite3_column_origin_name(all, at), -1, SQLITE_STATIC);
	if (!db_next_row(row))
		return db_fail(sqlite3_db_handle(all), err);

	const char *type = db_column_text(row, DESCRIPTION_TYPE);
	const char *ids_of = db_column_text(row, DESCRIPTION_IDS_OF);
	const struct fleet_table *owner = find_owner(tables, ids_of);

	if (!*type)
		return fail(err, "column %s.%s has no type; give it one with CAST in its view",
			    table->view->name, name);
	if (*ids_of && !owner)
		return fail(err, "column %s.%s holds ids of %s, which is not exported",
			    table->view->name, name, ids_of);
	vec_push(&table->columns,
		 { .name = xstrdup(name),
		   .type = xstrdup(type),
		   .refers_to = owner,
		   .is_of_frame = table->view->of_frame && strstr(table->view->of_frame, word) });
	table->has_ids |= owner == table && strcmp(name, "id") == 0;
	return true;
}

static bool describe(const struct fleet_tables *tables, struct fleet_table *table, sqlite3 *empty,
		     struct error *err)
{
	AUTO_FREE char *select = xasprintf("SELECT * FROM %s", source_of(table));
	AUTO_FREE char *copy =
		xasprintf("DROP TABLE IF EXISTS described; CREATE TABLE described AS %s", select);
	AUTO_FINALIZE sqlite3_stmt *all =
		db_run(empty, copy, err) ? db_prepare(empty, select, err) : NULL;

	for (int at = 0; all && at < sqlite3_column_count(all); at++)
		if (!add_column(tables, table, all, at, err))
			return false;
	return all;
}

/* From an empty database, so that neither the data nor an older source changes the columns. */
bool fleet_tables_describe(struct fleet_tables *tables, struct error *err)
{
	AUTO_DB_CLOSE sqlite3 *empty = db_open_scratch(err);

	*tables = (struct fleet_tables){ .count = COUNT_OF(views) };
	if (!empty || !db_run(empty, fleet_schema_sql, err))
		return false;
	for (size_t i = 0; i < tables->count; i++) {
		tables->items[i].view = &views[i];
		if (!describe(tables, &tables->items[i], empty, err))
			return false;
	}
	return true;
}

void fleet_tables_free(struct fleet_tables *tables)
{
	for (size_t i = 0; i < tables->count; i++) {
		vec_each(column, &tables->items[i].columns) {
			free(column->name);
			free(column->type);
		}
		vec_free(&tables->items[i].columns);
	}
}

static void add_select(struct text *sql, const struct fleet_table *table, bool is_of_frame)
{
	text_add(sql, "SELECT recording_id");
	vec_each(column, &table->columns)
		text_printf(sql, column->is_of_frame == is_of_frame ? ", \"%s\"" : ", NULL",
			    column->name);
	text_printf(sql, "%s FROM %s", table->view->of_frame ? ", frame_id, id" : "",
		    source_of(table));
}

sqlite3_stmt *fleet_table_rows(const struct fleet_table *table, sqlite3 *db, struct error *err)
{
	AUTO(text_free) struct text sql = { 0 };

	add_select(&sql, table, false);
	/* The + keeps SQLite reading in order of id, which needs no sorting. */
	text_printf(&sql, " WHERE +recording_id >= ?1 ORDER BY %s", table->view->order);
	return db_prepare(db, sql.chars, err);
}

sqlite3_stmt *fleet_table_frame(const struct fleet_table *table, sqlite3 *db, struct error *err)
{
	AUTO(text_free) struct text sql = { 0 };

	add_select(&sql, table, true);
	text_add(&sql, " WHERE id = ?1");
	return db_prepare(db, sql.chars, err);
}

sqlite3_stmt *fleet_table_ids(const struct fleet_table *table, sqlite3 *db, struct error *err)
{
	AUTO_FREE char *sql =
		xasprintf("SELECT recording_id, id FROM %s ORDER BY id", source_of(table));

	return db_prepare(db, sql, err);
}

static void add_declaration(struct text *text, const struct fleet_table *table)
{
	const char *name = table->view->name;

	text_printf(text, "\nCREATE OR REPLACE TEMPORARY VIEW `%s` (\n  `uid` STRING", name);
	vec_each(column, &table->columns)
		text_printf(text, ",\n  `%s` %s", column->name, column->type);
	text_printf(text,
		    "\n) USING csv OPTIONS (\n"
		    "  path '${fleet}/%s', pathGlobFilter '*.csv.gz', header 'true', "
		    "multiLine 'true',\n"
		    "  escape '\"', nullValue '\\\\N', mode 'PERMISSIVE'\n);\n",
		    name);
}

/* The number in the heading of the file at `path`, or 0. Each release has at least as many. */
static size_t count_declared_columns(const char *path)
{
	const size_t number_at = strlen(TITLE);
	AUTO_CLOSE const int fd = file_open_regular(path);
	char start[128] = "";

	if (fd < 0 || file_read(fd, start, sizeof(start) - 1) < 0 ||
	    strncmp(start, TITLE, number_at) != 0)
		return 0;
	return strtoul(start + number_at, NULL, 10);
}

bool fleet_tables_declare(const struct fleet_tables *tables, const char *directory,
			  struct error *err)
{
	AUTO_FREE char *path = xasprintf("%s/tables.sql", directory);
	AUTO(staged_file_discard) struct staged_file file = { 0 };
	AUTO(text_free) struct text text = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < tables->count; i++)
		count += 1 + tables->items[i].columns.count;
	if (count_declared_columns(path) >= count)
		return true;
	text_printf(&text, TITLE "%zu\n%s", count, fleet_heading_sql);
	/* Spark lists files as it declares a table, so a recording that it sees first is whole. */
	add_declaration(&text, &tables->items[tables->count - 1]);
	for (size_t i = 0; i < tables->count - 1; i++)
		add_declaration(&text, &tables->items[i]);
	return staged_file_open(&file, path, DEFFILEMODE, err) &&
	       (file_write(file.fd, text.chars, text.length) ||
		fail_errno(err, "cannot write %s", path)) &&
	       staged_file_close(&file, err) && staged_file_commit(&file, true, err);
}
