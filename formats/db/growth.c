/* Compares a file with the schema, writes the SQL that closes the gap, and runs it. */
#include "formats/db/growth.h"

#include "base/embed.h"
#include "base/text.h"
#include "formats/db/connection.h"
#include "formats/db/database.h"
#include "formats/db/schema.h"

#include <strings.h>

EMBED(growth_model_columns_sql, "formats/db/model_columns.sql");
EMBED(growth_schema1_layout_sql, "formats/db/schema1_layout.sql");

enum model_column {
	MODEL_NAME,
	MODEL_DEFAULT,
	MODEL_DEFINITION,
};

struct file_object {
	char *name, *sql;
};

struct growth {
	sqlite3 *db;
	bool is_upgrade; /* rather than standing in */
	VEC(struct file_object) objects;
	bool has_our_fingerprint;
	char *names;	/* of _layout */
	sqlite3 *model; /* the schema's tables, empty */
	struct text script;
	struct text absences; /* statements that fill _absent_fact */
};

static void growth_free(struct growth *growth)
{
	vec_each(object, &growth->objects) {
		free(object->name);
		free(object->sql);
	}
	vec_free(&growth->objects);
	free(growth->names);
	sqlite3_close(growth->model);
	text_free(&growth->script);
	text_free(&growth->absences);
}

/* "" if the file has no such object. SQLite builds objects from this text alone. */
static const char *stored_sql(const struct growth *growth, const char *name)
{
	vec_each(object, &growth->objects)
		if (strcasecmp(object->name, name) == 0)
			return object->sql;
	return "";
}

static bool has_table(const struct growth *growth, const char *name)
{
	return strncmp(stored_sql(growth, name), "CREATE TABLE", strlen("CREATE TABLE")) == 0;
}

static bool has_column(sqlite3_stmt *columns, const char *name)
{
	for (int i = 0; i < sqlite3_column_count(columns); i++)
		if (strcasecmp(sqlite3_column_name(columns, i), name) == 0)
			return true;
	return false;
}

/* Whether the release that last wrote the file made this table, table.column or view. */
static bool was_ours(const struct growth *growth, const char *name)
{
	AUTO_FREE char *word = xasprintf(" %s ", name);

	return strstr(growth->names, word) != NULL;
}

static bool fail_as_lost(const char *kind, const char *name, struct error *err)
{
	return fail(err, "the database is damaged (it has no %s %s); convert its recordings again",
		    kind, name);
}

/* A stand-in only hides the user's object of the same name. An upgrade would destroy it. */
static bool may_add(const struct growth *growth, const char *name, bool is_taken, struct error *err)
{
	return !growth->is_upgrade || !is_taken ||
	       fail(err,
		    "this pconv needs the name '%s', which someone has used in it; rename that",
		    name);
}

static bool read_objects(struct growth *growth, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(
		growth->db, "SELECT name, sql FROM sqlite_master WHERE type <> 'trigger'", err);

	while (rows && db_next_row(rows))
		vec_push(&growth->objects,
			 { xstrdup(db_column_text(rows, 0)), xstrdup(db_column_text(rows, 1)) });
	return rows && db_ended_well(rows, err);
}

static bool read_layout(struct growth *growth, struct db_checks checks, struct error *err)
{
	int64_t version = 0;

	/* Another pconv may have upgraded the file since its header was read. */
	if (!db_integer(growth->db, "PRAGMA user_version", &version, err) ||
	    !db_check_layout(version, err) || !read_objects(growth, err))
		return false;
	if (version > 1 && !has_table(growth, "_layout"))
		return fail_as_lost("table", "_layout", err);
	AUTO_FINALIZE sqlite3_stmt *layout = db_prepare(
		growth->db,
		version > 1 ? "SELECT fingerprint, names FROM _layout" : growth_schema1_layout_sql,
		err);

	if (!layout)
		return false;
	if (!db_next_row(layout))
		return db_ended_well(layout, err) && fail_as_lost("row in", "_layout", err);
	growth->has_our_fingerprint = sqlite3_column_int64(layout, 0) == db_fingerprint(checks);
	growth->names = xstrdup(db_column_text(layout, 1));
	return true;
}

/* The name of a table that the file lacks or a view that it defines otherwise, or NULL. */
static const char *first_difference(const struct growth *growth)
{
	vec_each(ours, &schema_get()->statements)
		if ((ours->kind == SCHEMA_TABLE && !has_table(growth, ours->name)) ||
		    (ours->kind == SCHEMA_VIEW &&
		     strcmp(stored_sql(growth, ours->name), ours->sql) != 0))
			return ours->name;
	return NULL;
}

static void create(struct growth *growth, const struct schema_statement *object)
{
	text_printf(&growth->script, "CREATE%s%s;", growth->is_upgrade ? "" : " TEMP",
		    object->sql + strlen("CREATE"));
}

static void note_absence(struct growth *growth, const char *name)
{
	text_printf(
		&growth->absences,
		"INSERT INTO _absent_fact (recording_id, name) SELECT id, '%s' FROM _recording;",
		name);
}

/* The tables that are written below need a copy in place of a view. All are small. */
static bool is_written(const char *table)
{
	return schema_has(SCHEMA_COLUMN_RULE, table) || schema_has(SCHEMA_ROW_RULE, table) ||
	       strcmp(table, "_finding") == 0 || strcmp(table, "_absent_fact") == 0;
}

/* A table of the file, seen with the schema's columns. */
struct projection {
	struct text names, values; /* each item follows a comma */
	struct text users_columns; /* statements that add them to a copy */
	bool has_new_columns;
};

static void projection_free(struct projection *projection)
{
	text_free(&projection->names);
	text_free(&projection->values);
	text_free(&projection->users_columns);
}

static void project(struct projection *projection, const char *name, const char *value)
{
	text_printf(&projection->names, ", %s", name);
	text_printf(&projection->values, ", %s", value);
}

static bool forbids_null(sqlite3 *db, const char *table, const char *column)
{
	int is_forbidden = 0;

	sqlite3_table_column_metadata(db, "main", table, column, NULL, NULL, &is_forbidden, NULL,
				      NULL);
	return is_forbidden;
}

/*
 * ALTER TABLE cannot drop a NOT NULL. No stored byte depends on it, so SQLite's manual has one edit
 * the table's text, which leaves the rows and whatever the user attached to them alone.
 */
static bool allow_null(sqlite3 *db, const char *table, const char *definition, struct error *err)
{
	AUTO_FREE char *plain = xstrdup(definition + 1);
	int64_t version = 0;

	/* "name" TYPE, without the quotes. */
	memmove(strchr(plain, '"'), strchr(plain, '"') + 1, strlen(strchr(plain, '"')));
	if (!db_integer(db, "PRAGMA schema_version", &version, err))
		return false;
	AUTO_FREE char *sql =
		db_format("PRAGMA writable_schema = ON; UPDATE sqlite_master "
			  "SET sql = replace(sql, ' %q NOT NULL', ' %q') WHERE name = %Q; "
			  "PRAGMA schema_version = %lld; PRAGMA writable_schema = RESET",
			  plain, plain, table, (long long)version + 1);

	sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
	const bool is_done = db_run(db, sql, err);

	sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	return is_done;
}

static bool plan_column(struct growth *growth, const char *table, sqlite3_stmt *ours,
			sqlite3_stmt *theirs, struct projection *projection, struct error *err)
{
	const char *name = db_column_text(ours, MODEL_NAME);
	const char *default_value = db_column_text(ours, MODEL_DEFAULT);
	AUTO_FREE char *full_name = xasprintf("%s.%s", table, name);
	AUTO_FREE char *quoted = db_format("\"%w\"", name);

	if (was_ours(growth, full_name)) {
		project(projection, quoted, quoted);
		if (!has_column(theirs, name))
			return fail_as_lost("column", full_name, err);
		return !growth->is_upgrade || !forbids_null(growth->db, table, name) ||
		       forbids_null(growth->model, table, name) ||
		       allow_null(growth->db, table, db_column_text(ours, MODEL_DEFINITION), err);
	}
	project(projection, quoted, *default_value ? default_value : "NULL");
	projection->has_new_columns = true;
	if (!*default_value)
		note_absence(growth, full_name);
	if (growth->is_upgrade)
		text_printf(&growth->script, "ALTER TABLE %s ADD COLUMN %s;", table,
			    db_column_text(ours, MODEL_DEFINITION));
	return may_add(growth, full_name, has_column(theirs, name), err);
}

static bool keep_users_columns(const struct growth *growth, const char *table, sqlite3_stmt *theirs,
			       struct projection *projection, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *ours = db_prepare_columns(growth->model, table, err);

	for (int i = 0; ours && i < sqlite3_column_count(theirs); i++) {
		if (has_column(ours, sqlite3_column_name(theirs, i)))
			continue;
		AUTO_FREE char *quoted = db_format("\"%w\"", sqlite3_column_name(theirs, i));

		project(projection, quoted, quoted);
		text_printf(&projection->users_columns, "ALTER TABLE temp.%s ADD COLUMN %s;", table,
			    quoted);
	}
	return ours != NULL;
}

static void stand_in_for_table(struct growth *growth, const struct schema_statement *table,
			       const struct projection *projection)
{
	const char *names = projection->names.chars + 1, *values = projection->values.chars + 1;

	if (is_written(table->name)) {
		create(growth, table);
		text_printf(&growth->script, "%s INSERT INTO temp.%s (%s) SELECT %s FROM main.%s;",
			    text_chars(&projection->users_columns), table->name, names, values,
			    table->name);
	} else if (projection->has_new_columns) {
		text_printf(&growth->script, "CREATE TEMP VIEW %s (%s) AS SELECT %s FROM main.%s;",
			    table->name, names, values, table->name);
	}
}

static bool plan_columns(struct growth *growth, const struct schema_statement *table,
			 struct error *err)
{
	AUTO(projection_free) struct projection projection = { 0 };
	AUTO_FINALIZE sqlite3_stmt *ours = db_prepare(growth->model, growth_model_columns_sql, err);
	AUTO_FINALIZE sqlite3_stmt *theirs = db_prepare_columns(growth->db, table->name, err);

	if (!ours || !theirs)
		return false;
	sqlite3_bind_text(ours, 1, table->name, -1, SQLITE_STATIC);
	while (db_next_row(ours))
		if (!plan_column(growth, table->name, ours, theirs, &projection, err))
			return false;
	if (!db_ended_well(ours, err) ||
	    !keep_users_columns(growth, table->name, theirs, &projection, err))
		return false;
	if (!growth->is_upgrade)
		stand_in_for_table(growth, table, &projection);
	return true;
}

static bool plan_table(struct growth *growth, const struct schema_statement *table,
		       struct error *err)
{
	const char *name = table->name;
	const bool is_derived = schema_has(SCHEMA_ROW_RULE, name);

	if (!db_run(growth->model, table->sql, err))
		return false;
	if (!was_ours(growth, name)) {
		if (!is_derived && strcmp(name, "_layout") != 0 &&
		    strcmp(name, "_absent_fact") != 0)
			note_absence(growth, name);
		create(growth, table);
		return may_add(growth, name, *stored_sql(growth, name), err);
	}
	if (!has_table(growth, name))
		return fail_as_lost("table", name, err);
	if (!is_derived)
		return plan_columns(growth, table, err);
	if (growth->is_upgrade)
		text_printf(&growth->script, "DROP TABLE %s;", name);
	create(growth, table);
	return true;
}

/* An index goes where its table is, so a reader can make one only for a temporary table. */
static void plan_index(struct growth *growth, const struct schema_statement *index)
{
	if (growth->is_upgrade || is_written(index->name))
		text_printf(&growth->script, "CREATE INDEX IF NOT EXISTS%s;",
			    index->sql + strlen("CREATE INDEX"));
}

static bool plan_view(struct growth *growth, const struct schema_statement *view, struct error *err)
{
	if (growth->is_upgrade)
		text_printf(&growth->script, "DROP VIEW IF EXISTS %s;", view->name);
	create(growth, view);
	return was_ours(growth, view->name) ||
	       may_add(growth, view->name, *stored_sql(growth, view->name), err);
}

static bool plan(struct growth *growth, struct error *err)
{
	growth->model = db_open_scratch(err);
	if (!growth->model)
		return false;
	vec_each(object, &schema_get()->statements) {
		if (object->kind == SCHEMA_TABLE && !plan_table(growth, object, err))
			return false;
		if (object->kind == SCHEMA_VIEW && !plan_view(growth, object, err))
			return false;
		if (object->kind == SCHEMA_INDEX)
			plan_index(growth, object);
	}
	return true;
}

/* An authorizer, which is how SQLite tells the columns that a rule fills. Those are not absent. */
static int note_derived_column(void *context, int action, const char *table, const char *column,
			       const char *database, const char *view)
{
	(void)database;
	(void)view;
	if (action == SQLITE_UPDATE)
		text_printf(context, "DELETE FROM _absent_fact WHERE name = '%s.%s';", table,
			    column);
	return SQLITE_OK;
}

static bool derive(sqlite3 *db, struct error *err)
{
	AUTO(text_free) struct text not_absent = { 0 };

	sqlite3_set_authorizer(db, note_derived_column, &not_absent);
	const bool is_derived = db_derive_facts(db, err);

	sqlite3_set_authorizer(db, NULL, NULL);
	return is_derived && db_run(db, text_chars(&not_absent), err);
}

static bool grow(struct growth *growth, struct db_checks checks, struct error *err)
{
	return plan(growth, err) && db_run(growth->db, text_chars(&growth->script), err) &&
	       db_run(growth->db, text_chars(&growth->absences), err) && derive(growth->db, err) &&
	       db_renew_findings(growth->db, checks, err);
}

bool db_stand_in(sqlite3 *db, struct db_checks checks, const char **altered, struct error *err)
{
	AUTO(growth_free) struct growth growth = { .db = db };

	*altered = NULL;
	/* One transaction, so that an upgrade cannot come between looking and copying. */
	if (!db_run(db, "BEGIN", err) || !read_layout(&growth, checks, err))
		return false;
	if (growth.has_our_fingerprint)
		*altered = first_difference(&growth);
	return ((growth.has_our_fingerprint && !*altered) || grow(&growth, checks, err)) &&
	       db_run(db, "COMMIT", err);
}

bool db_upgrade(sqlite3 *db, struct db_checks checks, struct error *err)
{
	AUTO(growth_free) struct growth growth = { .db = db, .is_upgrade = true };
	AUTO_FREE char *raise_version = xasprintf("PRAGMA user_version = %d", DB_LAYOUT);

	if (!read_layout(&growth, checks, err))
		return false;
	if (growth.has_our_fingerprint && !first_difference(&growth))
		return true;
	return grow(&growth, checks, err) && db_store_layout(db, growth.model, checks, err) &&
	       db_run(db, raise_version, err);
}
