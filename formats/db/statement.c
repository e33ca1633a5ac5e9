#include "formats/db/statement.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

/* After a failed commit, only the file remembers why. */
static const char *system_cause(sqlite3 *db)
{
	int number = sqlite3_system_errno(db);

	if (!number && sqlite3_errcode(db) == SQLITE_IOERR)
		sqlite3_file_control(db, "main", SQLITE_FCNTL_LAST_ERRNO, &number);
	return number ? strerror(number) : sqlite3_errmsg(db);
}

static const char *read_only_cause(sqlite3 *db)
{
	switch (sqlite3_extended_errcode(db)) {
	case SQLITE_READONLY_DIRECTORY:
		return "its directory is read-only, and SQLite needs a journal there";
	case SQLITE_READONLY_DBMOVED:
		return "another program replaced or moved the database meanwhile; try again";
	default:
		return sqlite3_errmsg(db);
	}
}

/* A connection that only reads writes nothing but the scratch files of its sorts and sums. */
static bool lacks_scratch_space(sqlite3 *db)
{
	const int code = sqlite3_extended_errcode(db);

	return (code == SQLITE_FULL || code == SQLITE_IOERR_WRITE) &&
	       sqlite3_db_readonly(db, "main") == 1;
}

static void blame_scratch_space(sqlite3 *db, struct error *err)
{
	const char *cause =
		sqlite3_errcode(db) == SQLITE_FULL ? strerror(ENOSPC) : system_cause(db);
	char *path = NULL;

	sqlite3_file_control(db, "main", SQLITE_FCNTL_TEMPFILENAME, (void *)&path);
	error_set(err, "cannot write " SCRATCH_FILE ": %s", dirname(path), cause);
	sqlite3_free(path);
}

void db_set_overflow(struct error *err)
{
	error_set(err, "integer overflow: a figure passes 2^63; if a corrupt value is the cause, "
		       "'pconv check' may name it, and converting again leaves it out");
}

void db_set_error(sqlite3 *db, struct error *err)
{
	if (lacks_scratch_space(db)) {
		blame_scratch_space(db, err);
		return;
	}
	switch (sqlite3_errcode(db)) {
	case SQLITE_BUSY:
		error_set(err, "another program is using the database; try again when it is done");
		break;
	case SQLITE_CORRUPT:
	case SQLITE_NOTADB:
		error_set(err, "the database is damaged (%s); convert its recordings again",
			  sqlite3_errmsg(db));
		break;
	case SQLITE_READONLY:
		error_set(err, "%s", read_only_cause(db));
		break;
	case SQLITE_CANTOPEN:
	case SQLITE_IOERR:
		error_set(err, "%s", system_cause(db));
		break;
	default:
		if (strcmp(sqlite3_errmsg(db), "integer overflow") == 0)
			db_set_overflow(err);
		else
			error_set(err, "%s", sqlite3_errmsg(db));
	}
}

bool db_run(sqlite3 *db, const char *sql, struct error *err)
{
	return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || db_fail(db, err);
}

sqlite3_stmt *db_prepare(sqlite3 *db, const char *sql, struct error *err)
{
	sqlite3_stmt *statement;

	if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
		db_set_error(db, err);
	return statement;
}

sqlite3_stmt *db_prepare_columns(sqlite3 *db, const char *table, struct error *err)
{
	AUTO_FREE char *sql = xasprintf("SELECT * FROM main.%s", table);

	return db_prepare(db, sql, err);
}

bool db_integer(sqlite3 *db, const char *sql, int64_t *value, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *query = db_prepare(db, sql, err);

	if (!query)
		return false;
	if (db_next_row(query))
		*value = sqlite3_column_int64(query, 0);
	return db_ended_well(query, err);
}

bool db_next_row(sqlite3_stmt *statement)
{
	return sqlite3_step(statement) == SQLITE_ROW;
}

bool db_ended_well(sqlite3_stmt *statement, struct error *err)
{
	return sqlite3_reset(statement) == SQLITE_OK || db_fail(sqlite3_db_handle(statement), err);
}

bool db_step_once(sqlite3_stmt *statement, struct error *err)
{
	sqlite3_step(statement);
	return db_ended_well(statement, err);
}

sqlite3_stmt *db_prepare_insert_rows(sqlite3 *db, const char *into, size_t value_count,
				     size_t row_count, struct error *err)
{
	AUTO(text_free) struct text sql = { 0 };

	text_printf(&sql, "INSERT INTO %s VALUES ", into);
	for (size_t row = 0; row < row_count; row++) {
		text_add(&sql, row ? ", (" : "(");
		for (size_t i = 1; i <= value_count; i++)
			text_add(&sql, i < value_count ? "?, " : "?)");
	}
	return db_prepare(db, sql.chars, err);
}

sqlite3_stmt *db_prepare_insert(sqlite3 *db, const char *into, size_t value_count,
				struct error *err)
{
	return db_prepare_insert_rows(db, into, value_count, 1, err);
}

bool db_copy_rows(sqlite3_stmt *rows, sqlite3 *db, const char *into, struct error *err)
{
	const int count = sqlite3_column_count(rows);
	AUTO_FINALIZE sqlite3_stmt *insert = db_prepare_insert(db, into, (size_t)count, err);

	if (!insert)
		return false;
	while (db_next_row(rows)) {
		for (int i = 0; i < count; i++)
			sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i));
		if (!db_step_once(insert, err))
			return false;
	}
	return db_ended_well(rows, err);
}

const char *db_column_text(sqlite3_stmt *statement, int column)
{
	const unsigned char *text = sqlite3_column_text(statement, column);

	return text ? (const char *)text : "";
}

char *db_format(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *made = sqlite3_vmprintf(format, args);
	va_end(args);
	if (!made)
		alloc_exhausted();
	char *copy = xstrdup(made);

	sqlite3_free(made);
	return copy;
}
