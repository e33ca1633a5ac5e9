#include "analyze/export/fleet/tables.h"

#include "analyze/template.h"
#include "base/embed.h"
#include "base/file.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"

#include <fnmatch.h>
#include <sys/stat.h>

EMBED(fleet_schema_sql, "schema.sql");
EMBED(fleet_heading_sql, "analyze/export/fleet/heading.sql");
EMBED(fleet_table_sql, "analyze/export/fleet/table.sql");

static const struct fleet_view views[] = {
	{ .name = "metadata", .order = "recording_id, key", .is_compared = true },
	{ .name = "event", .order = "id" },
	{ .name = "stream", .order = "id" },
	{ .name = "process", .order = "id" },
	{ .name = "thread", .order = "id" },
	{ .name = "dso", .order = "id", .is_compared = true },
	{ .name = "function", .order = "id" },
	{ .name = "stack",
	  .order = "id",
	  .source = "(SELECT f.recording_id, s.* FROM stack s "
		    "CROSS JOIN function f ON f.id = s.function_id)" },
	{ .name = "sample", .order = "id" },
	{ .name = "reading", .order = "sample_id, position" },
	{ .name = "counter", .order = "id" },
	{ .name = "function_profile", .order = "event_id, function_id" },
	{ .name = "throttle", .order = "id" },
	{ .name = "loss", .order = "id" },
	{ .name = "loss_summary", .order = "recording_id, ring, cpu" },
	{ .name = "finding", .order = "id" },
	{ .name = "recording",
	  .order = "id",
	  .source = "(SELECT id AS recording_id, * FROM recording)" },
};

_Static_assert(COUNT_OF(views) == FLEET_TABLE_COUNT, "one table for each view");

struct rule {
	const char *pattern, *outcome;
};

static const struct rule declared_types[] = {
	{ "INTEGER", "BIGINT" },
	{ "REAL", "DOUBLE" },
	{ "TEXT", "STRING" },
	{ "BLOB", "STRING" },
	{ 0 },
};

/* SQLite declares no type for a column that a view computes. These are VIEW.COLUMN. */
static const struct rule computed_types[] = {
	{ "*.is_*", "BIGINT" },
	{ "*.spans_*", "BIGINT" },
	{ "*_ns", "BIGINT" },
	{ "*.samples", "BIGINT" },
	{ "*.lost", "BIGINT" },
	{ "counter.scaled_delta", "DOUBLE" },
	{ "counter.source", "STRING" },
	{ "event.weight_unit", "STRING" },
	{ "loss.kind", "STRING" },
	{ "reading.delta", "BIGINT" },
	{ "reading.value", "BIGINT" },
	{ "sample.mode", "STRING" },
	{ 0 },
};

/* The references that are not named VIEW_id. */
static const struct rule references[] = {
	{ "*.leader_id", "event" },
	{ "process.parent_id", "process" },
	{ "stack.parent_id", "stack" },
	{ "thread.creator_id", "thread" },
	{ 0 },
};

static const char *apply_rules(const struct rule *rules, const char *text)
{
	while (rules->pattern && fnmatch(rules->pattern, text, 0) != 0)
		rules++;
	return rules->outcome;
}

static const char *source_of(const struct fleet_table *table)
{
	return table->view->source ?: table->view->name;
}

static sqlite3_stmt *prepare_all_columns(const struct fleet_table *table, sqlite3 *db,
					 struct error *err)
{
	AUTO_FREE char *sql = xasprintf("SELECT * FROM %s", source_of(table));

	return db_prepare(db, sql, err);
}

static const struct fleet_table *find_referred(const struct fleet_tables *tables,
					       const char *column, const char *full_name)
{
	const char *named = apply_rules(references, full_name);

	for (size_t i = 0; i < FLEET_TABLE_COUNT; i++) {
		AUTO_FREE char *own_id = xasprintf("%s.id", views[i].name);
		AUTO_FREE char *reference = xasprintf("%s_id", views[i].name);

		if (named ? strcmp(named, views[i].name) == 0
			  : strcmp(full_name, own_id) == 0 || strcmp(column, reference) == 0)
			return &tables->items[i];
	}
	return NULL;
}

static bool add_column(const struct fleet_tables *tables, struct fleet_table *table,
		       const char *name, const char *declared, struct error *err)
{
	AUTO_FREE char *full_name = xasprintf("%s.%s", table->view->name, name);
	const char *type = declared ? apply_rules(declared_types, declared)
				    : apply_rules(computed_types, full_name);

	/* The uid, which every table starts with, stands for these. */
	if (!strcmp(name, "recording_id") || !strcmp(full_name, "recording.id") ||
	    !strcmp(full_name, "recording.uid"))
		return true;
	if (!type)
		return fail(err, "column %s has no type; give it one in " __FILE__, full_name);
	vec_push(&table->columns, { .name = xstrdup(name),
				    .type = type,
				    .refers_to = find_referred(tables, name, full_name) });
	table->has_ids |= strcmp(name, "id") == 0;
	return true;
}

/* From an empty database, so that neither the data nor an older source changes the columns. */
bool fleet_tables_describe(struct fleet_tables *tables, struct error *err)
{
	AUTO_DB_CLOSE sqlite3 *empty = db_open_scratch(err);

	*tables = (struct fleet_tables){ 0 };
	if (!empty || !db_run(empty, fleet_schema_sql, err))
		return false;
	for (size_t i = 0; i < FLEET_TABLE_COUNT; i++) {
		struct fleet_table *table = &tables->items[i];

		table->view = &views[i];
		AUTO_FINALIZE sqlite3_stmt *all = prepare_all_columns(table, empty, err);

		if (!all)
			return false;
		for (int at = 0; at < sqlite3_column_count(all); at++)
			if (!add_column(tables, table, sqlite3_column_name(all, at),
					sqlite3_column_decltype(all, at), err))
				return false;
	}
	return true;
}

void fleet_tables_free(struct fleet_tables *tables)
{
	for (size_t i = 0; i < FLEET_TABLE_COUNT; i++) {
		vec_each(column, &tables->items[i].columns)
			free(column->name);
		vec_free(&tables->items[i].columns);
	}
}

sqlite3_stmt *fleet_table_rows(const struct fleet_table *table, sqlite3 *db, struct error *err)
{
	AUTO(text_free) struct text sql = { 0 };

	text_add(&sql, "SELECT recording_id");
	vec_each(column, &table->columns)
		text_printf(&sql, ", \"%s\"", column->name);
	/* The + keeps SQLite reading in order of id, which needs no sorting. */
	text_printf(&sql, " FROM %s WHERE +recording_id >= ?1 ORDER BY %s", source_of(table),
		    table->view->order);
	return db_prepare(db, sql.chars, err);
}

sqlite3_stmt *fleet_table_first_ids(const struct fleet_table *table, sqlite3 *db, struct error *err)
{
	AUTO_FREE char *sql =
		xasprintf("SELECT recording_id, min(id) FROM %s GROUP BY 1", source_of(table));

	return db_prepare(db, sql, err);
}

static void add_declaration(struct text *text, const struct fleet_table *table)
{
	AUTO(text_free) struct text columns = { 0 };

	text_add(&columns, "`uid` STRING");
	vec_each(column, &table->columns)
		text_printf(&columns, ",\n`%s` %s", column->name, column->type);
	AUTO_FREE char *declaration = template_fill(fleet_table_sql, { "name", table->view->name },
						    { "columns", columns.chars });

	text_printf(text, "\n%s", declaration);
}

/* The number in the heading of the file at `path`, or 0. Each release has at least as many. */
static size_t count_declared_columns(const char *path)
{
	const size_t number_at = strcspn(fleet_heading_sql, "$");
	AUTO_CLOSE const int fd = file_open_regular(path);
	char start[128] = "";

	if (fd < 0 || file_read(fd, start, sizeof(start) - 1) < 0 ||
	    strncmp(start, fleet_heading_sql, number_at) != 0)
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

	for (size_t i = 0; i < FLEET_TABLE_COUNT; i++)
		count += 1 + tables->items[i].columns.count;
	if (count_declared_columns(path) >= count)
		return true;

	AUTO_FREE char *number = xasprintf("%zu", count);
	AUTO_FREE char *heading = template_fill(fleet_heading_sql, { "count", number });

	text_add(&text, heading);
	/* Spark lists files as it declares a table, so a recording that it sees first is whole. */
	add_declaration(&text, &tables->items[FLEET_TABLE_COUNT - 1]);
	for (size_t i = 0; i < FLEET_TABLE_COUNT - 1; i++)
		add_declaration(&text, &tables->items[i]);
	return staged_file_open(&file, path, DEFFILEMODE, err) &&
	       (file_write(file.fd, text.chars, text.length) ||
		fail_errno(err, "cannot write %s", path)) &&
	       staged_file_close(&file, err) && staged_file_commit(&file, true, err);
}
