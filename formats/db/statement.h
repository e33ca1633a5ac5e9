/* Running SQL, with SQLite's failures as `struct error`. */
#pragma once

#include "base/alloc.h"
#include "base/error.h"

#include <sqlite3.h>
#include <stdint.h>

static inline void finalize_at_scope_end(sqlite3_stmt *const *statement)
{
	sqlite3_finalize(*statement);
}

static inline void db_close_at_scope_end(sqlite3 *const *db)
{
	sqlite3_close_v2(*db);
}

#define AUTO_FINALIZE AUTO(finalize_at_scope_end)
#define AUTO_DB_CLOSE AUTO(db_close_at_scope_end)

/* Words the connection's last failure, without a file name. */
void db_set_error(sqlite3 *db, struct error *err);
#define db_fail(db, err) (db_set_error(db, err), error_failed())
/* The same for a sum that was worked out in C. */
void db_set_overflow(struct error *err);

/* Any number of statements. */
bool db_run(sqlite3 *db, const char *sql, struct error *err);
/* One statement, or NULL. */
sqlite3_stmt *db_prepare(sqlite3 *db, const char *sql, struct error *err);
/* "SELECT *" of a table of the file, for the names of its columns. */
sqlite3_stmt *db_prepare_columns(sqlite3 *db, const char *table, struct error *err);
/* The first value of a query's first row. No row leaves `*value` alone. */
bool db_integer(sqlite3 *db, const char *sql, int64_t *value, struct error *err);

/*
 * Whether there is another row. A loop on it is followed by db_ended_well(), which resets the
 * statement and fails if the rows stopped on an error.
 */
bool db_next_row(sqlite3_stmt *statement);
bool db_ended_well(sqlite3_stmt *statement, struct error *err);

/* Runs a statement that gives no rows, and resets it. */
bool db_step_once(sqlite3_stmt *statement, struct error *err);

/* `into` names a table, perhaps with a list of columns. */
sqlite3_stmt *db_prepare_insert(sqlite3 *db, const char *into, size_t value_count,
				struct error *err);
sqlite3_stmt *db_prepare_insert_rows(sqlite3 *db, const char *into, size_t value_count,
				     size_t row_count, struct error *err);
/* Inserts what a query on another connection gives. */
bool db_copy_rows(sqlite3_stmt *rows, sqlite3 *db, const char *into, struct error *err);

/* "" for NULL. */
const char *db_column_text(sqlite3_stmt *statement, int column);
/* sqlite3_mprintf(), whose %Q quotes text and %w a name, but for free(). */
char *db_format(const char *format, ...) ALLOCATES;
