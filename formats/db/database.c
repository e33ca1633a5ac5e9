#include "formats/db/database.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "base/version.h"
#include "formats/db/connection.h"
#include "formats/db/schema.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/stat.h>

enum {
	HEADER_SIZE = 100,
	WRITE_VERSION_AT = 18,
	WRITE_VERSION_OF_WAL = 2,
	USER_VERSION_AT = 60,
	APPLICATION_ID_AT = 68,
	BUSY_TIMEOUT_MS = 20000,
	REPLACE_TIMEOUT_MS = 250,
};

static const char sqlite_magic[] = "SQLite format 3";

/* Read by hand, because SQLite may write beside a file that it merely opens. */
static bool read_header(const char *path, uint8_t header[HEADER_SIZE], struct error *err)
{
	AUTO_CLOSE const int fd = file_open_regular(path);

	if (fd < 0 && errno == EINVAL)
		return fail(err, "not a pconv database: it is no regular file");
	const ssize_t size = fd < 0 ? -1 : file_read(fd, header, HEADER_SIZE);

	if (size < 0)
		return fail_errno(err, "cannot read it");
	if (size < HEADER_SIZE || memcmp(header, sqlite_magic, sizeof(sqlite_magic)) != 0)
		return fail(err, "not a pconv database: it is no SQLite file");
	return true;
}

static int32_t header_field(const uint8_t *header, size_t offset)
{
	return (int32_t)load_u32(header + offset, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
}

bool db_is_sqlite_file(const char *path)
{
	uint8_t header[HEADER_SIZE];
	struct error ignored;

	return read_header(path, header, &ignored);
}

bool db_check_layout(int64_t layout, struct error *err)
{
	if (layout > DB_LAYOUT)
		return fail(err,
			    "made by a newer pconv (layout %" PRId64 "; pconv " PCONV_VERSION
			    " knows up to %d); upgrade pconv to use it",
			    layout, DB_LAYOUT);
	return layout >= 1 || fail(err, "not a pconv database: it has no layout version");
}

static bool check_header(const char *path, struct error *err)
{
	uint8_t header[HEADER_SIZE];

	if (!read_header(path, header, err))
		return false;
	if (header_field(header, APPLICATION_ID_AT) != DB_APPLICATION_ID)
		return fail(err, "not a pconv database: another program made this SQLite file, "
				 "or its conversion never finished");
	return db_check_layout(header_field(header, USER_VERSION_AT), err);
}

bool db_is_ours(const char *path, struct error *err)
{
	return check_header(path, err) || fail_in(err, "%s", path);
}

/* Counting memory puts one lock around every allocation of every thread. */
static void configure_sqlite(void)
{
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static void raise_defences(sqlite3 *db)
{
	sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	/*
	 * Distrusted, a user's index on json_extract() makes the whole file unreadable to SQLite
	 * 3.40. Trust costs nothing: we run only our own views, and no function here has effects.
	 */
	sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 1, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FKEY, 0, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
	sqlite3_enable_load_extension(db, 0);
	/* VACUUM INTO attaches too, so this leaves a query no way to write a file. */
	sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
}

static sqlite3 *open_name(const char *name, enum db_access access, struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const int mode = access == DB_READ ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
	sqlite3 *db;

	pthread_once(&once, configure_sqlite);
	if (sqlite3_open_v2(name, &db, mode | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI,
			    access == DB_LOAD ? "unix-none" : NULL) != SQLITE_OK) {
		db_set_error(db, err);
		sqlite3_close(db);
		return NULL;
	}
	if (access != DB_LOAD)
		raise_defences(db);
	sqlite3_busy_timeout(db, BUSY_TIMEOUT_MS);
	return db;
}

sqlite3 *db_connect(const char *path, enum db_access access, struct error *err)
{
	/* With a directory before it, no name is taken for a URI or for ":memory:". */
	AUTO_FREE char *plain = xasprintf("%s%s", path[0] == '/' ? "" : "./", path);

	return open_name(plain, access, err);
}

sqlite3 *db_open_scratch(struct error *err)
{
	return open_name(":memory:", DB_WRITE, err);
}

bool db_create_schema(sqlite3 *db, struct error *err)
{
	vec_each(statement, &schema_get()->statements)
		if (statement->kind != SCHEMA_ROW_RULE && statement->kind != SCHEMA_COLUMN_RULE &&
		    !db_run(db, statement->sql, err))
			return false;
	return true;
}

sqlite3 *db_connect_to_ours(const char *path, enum db_access access, struct error *err)
{
	return check_header(path, err) ? db_connect(path, access, err) : NULL;
}

/* A writer's first read plays back the journal that a killed append left. */
static bool undo_unfinished_append(const char *path, struct error *err)
{
	AUTO_DB_CLOSE sqlite3 *db = db_connect(path, DB_WRITE, err);

	if (db && db_run(db, "PRAGMA schema_version", err))
		return true;
	return fail(err,
		    "an append was interrupted, and undoing it needs write access; copy the "
		    "database and %s-journal to a directory of your own",
		    path);
}

static bool start_reading(sqlite3 *db, const char *path, struct error *err)
{
	static const char settings[] = "PRAGMA cell_size_check = ON; PRAGMA cache_size = -65536;"
				       "SELECT count(*) FROM sqlite_master";

	if (db_run(db, settings, err))
		return true;
	return sqlite3_extended_errcode(db) == SQLITE_READONLY_ROLLBACK &&
	       undo_unfinished_append(path, err) && db_run(db, settings, err);
}

/* To read a file in WAL mode, SQLite must make two others beside it. */
static bool lacks_wal_files(sqlite3 *db, const char *path)
{
	uint8_t header[HEADER_SIZE];
	struct error ignored;

	return (sqlite3_errcode(db) == SQLITE_READONLY || sqlite3_errcode(db) == SQLITE_CANTOPEN) &&
	       read_header(path, header, &ignored) &&
	       header[WRITE_VERSION_AT] == WRITE_VERSION_OF_WAL;
}

/* With nothing in its log, the file is whole by itself. `path` is absolute. */
static sqlite3 *connect_without_wal(const char *path, struct error *err)
{
	AUTO_FREE char *log = xasprintf("%s-wal", path);
	AUTO(text_free) struct text uri = { 0 };
	struct stat status;

	if (stat(log, &status) == 0 && status.st_size) {
		error_set(err,
			  "it is in WAL mode, and reading its latest changes needs write access; "
			  "copy the database and %s to a directory of your own",
			  log);
		return NULL;
	}
	text_add(&uri, "file:");
	for (const unsigned char *c = (const unsigned char *)path; *c; c++)
		text_printf(&uri, isalnum(*c) ? "%c" : "%%%02x", *c);
	text_add(&uri, "?immutable=1");
	return open_name(uri.chars, DB_READ, err);
}

sqlite3 *db_open(const char *path, struct error *err)
{
	sqlite3 *db = db_connect_to_ours(path, DB_READ, err);

	if (db && start_reading(db, path, err))
		return db;
	if (db && lacks_wal_files(db, path)) {
		AUTO_DB_CLOSE sqlite3 *refused = db;

		db = connect_without_wal(sqlite3_db_filename(refused, "main"), err);
		if (db && start_reading(db, path, err))
			return db;
	}
	sqlite3_close(db);
	error_add_context(err, "%s", path);
	return NULL;
}

bool db_lock_out_writers(const char *path, sqlite3 **lock, struct error *err)
{
	/*
	 * This also undoes a killed append. In WAL mode it needs every other connection closed,
	 * as even an idle one would share its log with the new file.
	 */
	static const char take_lock[] = "PRAGMA locking_mode = EXCLUSIVE; BEGIN IMMEDIATE";

	*lock = db_is_sqlite_file(path) ? db_connect(path, DB_WRITE, err) : NULL;
	if (!*lock)
		return true;
	sqlite3_busy_timeout(*lock, REPLACE_TIMEOUT_MS);
	return db_run(*lock, take_lock, err) || sqlite3_errcode(*lock) != SQLITE_BUSY ||
	       fail_in(err, "cannot replace %s", path);
}
