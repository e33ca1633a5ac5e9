/*
 * Appending. SQLite copies fastest from an attached file, but it attaches only ten and cannot let
 * one go inside a transaction. Further parts are copied a row at a time.
 */
#include "base/embed.h"
#include "base/vec.h"
#include "formats/db/connection.h"
#include "formats/db/database.h"
#include "formats/db/growth.h"
#include "formats/db/schema.h"

#include <limits.h>

EMBED(db_copy_plan_sql, "formats/db/copy_plan.sql");

enum plan_column {
	PLAN_NAME,
	PLAN_HAS_ID,
	PLAN_COLUMNS,
	PLAN_SHIFTED,
};

/* The texts are those of copy_plan.sql. */
struct table_copy {
	char *name, *columns, *shifted;
	bool has_id;
	bool is_derived; /* and so not copied; it stays listed, since ?N counts the tables */
	int64_t last_id; /* in the target, before the current part */
};

struct appender {
	sqlite3 *target;
	VEC(struct table_copy) tables;
	int attached;
};

static void appender_close(struct appender *appender)
{
	vec_each(table, &appender->tables) {
		free(table->name);
		free(table->columns);
		free(table->shifted);
	}
	vec_free(&appender->tables);
	sqlite3_close(appender->target); /* rolls back what was not committed */
}

/* From the part's schema, so that tables which a user added to the target are left alone. */
static bool plan_tables(struct appender *appender, sqlite3 *part, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *plan = db_prepare(part, db_copy_plan_sql, err);

	if (!plan)
		return false;
	while (db_next_row(plan)) {
		vec_push(&appender->tables,
			 {
				 .name = xstrdup(db_column_text(plan, PLAN_NAME)),
				 .columns = xstrdup(db_column_text(plan, PLAN_COLUMNS)),
				 .shifted = xstrdup(db_column_text(plan, PLAN_SHIFTED)),
				 .has_id = sqlite3_column_int(plan, PLAN_HAS_ID),
				 .is_derived = schema_has(SCHEMA_ROW_RULE,
							  db_column_text(plan, PLAN_NAME)),
			 });
	}
	return db_ended_well(plan, err);
}

static bool find_last_ids(struct appender *appender, struct error *err)
{
	vec_each(table, &appender->tables) {
		AUTO_FREE char *sql = xasprintf("SELECT max(id) FROM main.%s", table->name);

		if (table->has_id && !db_integer(appender->target, sql, &table->last_id, err))
			return false;
	}
	return true;
}

static sqlite3_stmt *prepare_shifting(const struct appender *appender, sqlite3 *db, const char *sql,
				      struct error *err)
{
	sqlite3_stmt *statement = db_prepare(db, sql, err);

	for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++)
		sqlite3_bind_int64(statement, i + 1, appender->tables.items[i].last_id);
	return statement;
}

static bool copy_attached(struct appender *appender, const char *path, struct error *err)
{
	AUTO_FREE char *attach = db_format("ATTACH %Q AS part%d", path, ++appender->attached);

	if (!db_run(appender->target, attach, err))
		return false;
	vec_each(table, &appender->tables) {
		if (table->is_derived)
			continue;
		AUTO_FREE char *sql =
			xasprintf("INSERT INTO main.%s (%s) SELECT %s FROM part%d.%s", table->name,
				  table->columns, table->shifted, appender->attached, table->name);
		AUTO_FINALIZE sqlite3_stmt *copy =
			prepare_shifting(appender, appender->target, sql, err);

		if (!copy || !db_step_once(copy, err))
			return false;
	}
	return true;
}

static bool copy_by_rows(const struct appender *appender, const struct table_copy *table,
			 sqlite3 *part, struct error *err)
{
	AUTO_FREE char *from = xasprintf("SELECT %s FROM %s", table->shifted, table->name);
	AUTO_FREE char *into = xasprintf("main.%s (%s)", table->name, table->columns);
	AUTO_FINALIZE sqlite3_stmt *rows = prepare_shifting(appender, part, from, err);

	return rows && db_copy_rows(rows, appender->target, into, err);
}

static bool copy_tables(struct appender *appender, sqlite3 *part, struct error *err)
{
	if (!appender->tables.count && !plan_tables(appender, part, err))
		return false;
	if (!find_last_ids(appender, err))
		return false;
	sqlite3_limit(appender->target, SQLITE_LIMIT_ATTACHED, INT_MAX);
	if (appender->attached < sqlite3_limit(appender->target, SQLITE_LIMIT_ATTACHED, -1))
		return copy_attached(appender, sqlite3_db_filename(part, "main"), err);
	vec_each(table, &appender->tables)
		if (!table->is_derived && !copy_by_rows(appender, table, part, err))
			return false;
	return true;
}

/* The id that the part's recording has in the target, or 0. */
static bool find_recording(sqlite3 *target, sqlite3 *part, int64_t *id, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *uid = db_prepare(part, "SELECT uid FROM _recording", err);

	*id = 0;
	if (!uid)
		return false;
	if (!db_next_row(uid))
		return db_ended_well(uid, err) && fail(err, "there is no recording to add");
	AUTO_FREE char *sql =
		db_format("SELECT id FROM _recording WHERE uid = %Q", db_column_text(uid, 0));

	return db_integer(target, sql, id, err);
}

static bool append_part(struct appender *appender, const char *path, bool *is_new,
			struct error *err)
{
	AUTO_DB_CLOSE sqlite3 *part = db_connect_to_ours(path, DB_READ, err);
	int64_t id;

	if (!part)
		return fail_in(err, "%s", path);
	if (!find_recording(appender->target, part, &id, err))
		return false;
	*is_new = id == 0;
	return !*is_new || copy_tables(appender, part, err);
}

static sqlite3 *open_target(const char *path, struct error *err)
{
	sqlite3 *target = db_connect_to_ours(path, DB_WRITE, err);

	if (!target || !sqlite3_db_readonly(target, "main"))
		return target;
	sqlite3_close(target);
	error_set(err, "the database is read-only");
	return NULL;
}

bool db_can_append(const char *path, struct error *err)
{
	AUTO_DB_CLOSE sqlite3 *target = open_target(path, err);

	return target || fail_in(err, "cannot append to %s", path);
}

bool db_append_recordings(const char *path, const char *const *parts, size_t count,
			  struct db_checks checks, bool *is_new, struct error *err)
{
	AUTO(appender_close) struct appender appender = { .target = open_target(path, err) };
	bool is_well = appender.target && db_run(appender.target, "BEGIN IMMEDIATE", err) &&
		       db_upgrade(appender.target, checks, err);
	bool has_grown = false;

	for (size_t i = 0; is_well && i < count; i++) {
		is_well = append_part(&appender, parts[i], &is_new[i], err);
		has_grown |= is_well && is_new[i];
	}
	/* Anew, as a derived fact may depend on ids, which the copy has shifted. */
	return (is_well && (!has_grown || db_derive_facts(appender.target, err)) &&
		db_run(appender.target, "COMMIT", err)) ||
	       fail_in(err, "cannot append to %s", path);
}
