#include "tests/fuzz/kept_database.h"

#include "base/table.h"
#include "base/vec.h"
#include "formats/db/connection.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"
#include "tests/fuzz/fuzz.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares names */
#define WRAP(name)                                                                                 \
	__typeof__(name) real_##name __asm__("__real_" #name), wrap_##name __asm__("__"            \
										   "wrap_" #name)
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP(db_connect);
WRAP(db_create_schema);
WRAP(sqlite3_close_v2);
WRAP(sqlite3_exec);
WRAP(sqlite3_finalize);
WRAP(sqlite3_prepare_v2);

struct kept_statement {
	sqlite3_stmt *statement;
	size_t length; /* of its text */
};

static struct staged_file file;
static struct text empty_file; /* once there is one, statements are kept */
static char *mapped_file;
static sqlite3 *kept_db;
static VEC(struct kept_statement) statements;
static struct table statement_by_text;

static bool is_kept(const sqlite3 *db)
{
	return db == kept_db && empty_file.length;
}

sqlite3 *wrap_db_connect(const char *path, enum db_access access, struct error *err)
{
	REQUIRE(access == DB_LOAD);
	kept_db = kept_db ?: real_db_connect(path, access, err);
	return kept_db;
}

bool wrap_db_create_schema(sqlite3 *db, struct error *err)
{
	return is_kept(db) || real_db_create_schema(db, err);
}

/* Each commit changes a counter in the file, by which SQLite sees that the file was emptied. */
int wrap_sqlite3_close_v2(sqlite3 *db)
{
	if (db != kept_db)
		return real_sqlite3_close_v2(db);
	if (db && !sqlite3_get_autocommit(db))
		REQUIRE(real_sqlite3_exec(db, "COMMIT", NULL, NULL, NULL) == SQLITE_OK);
	return SQLITE_OK;
}

int wrap_sqlite3_prepare_v2(sqlite3 *db, const char *sql, int size, sqlite3_stmt **statement,
			    const char **tail)
{
	if (!is_kept(db))
		return real_sqlite3_prepare_v2(db, sql, size, statement, tail);
	const struct key text = key_of_text(sql, 0);

	if (!table_get(&statement_by_text, text)) {
		const char *end;
		const int status = real_sqlite3_prepare_v2(db, sql, size, statement, &end);

		if (status != SQLITE_OK)
			return status;
		vec_push(&statements, { *statement, (size_t)(end - sql) });
		table_put(&statement_by_text, text, (uint32_t)statements.count);
	}
	const struct kept_statement *kept =
		&statements.items[table_get(&statement_by_text, text) - 1];

	REQUIRE(!sqlite3_stmt_busy(kept->statement));
	*statement = kept->statement;
	if (tail)
		*tail = sql + kept->length;
	return SQLITE_OK;
}

int wrap_sqlite3_finalize(sqlite3_stmt *statement)
{
	if (!statement || !is_kept(sqlite3_db_handle(statement)))
		return real_sqlite3_finalize(statement);
	const int status = sqlite3_reset(statement);

	sqlite3_clear_bindings(statement);
	return status;
}

int wrap_sqlite3_exec(sqlite3 *db, const char *sql, int (*callback)(void *, int, char **, char **),
		      void *context, char **message)
{
	if (!is_kept(db))
		return real_sqlite3_exec(db, sql, callback, context, message);
	int status = SQLITE_OK;

	/* The settings hold already, and making them again would discard all compiled code. */
	if (strstr(sql, "PRAGMA foreign_keys"))
		sql = strstr(sql, "BEGIN");
	while (status == SQLITE_OK && *sql) {
		sqlite3_stmt *statement;

		status = wrap_sqlite3_prepare_v2(db, sql, -1, &statement, &sql);
		while (statement && db_next_row(statement))
			continue;
		status = status ?: wrap_sqlite3_finalize(statement);
	}
	return status;
}

/* glibc's own. SQLite is not instrumented, and ASan's allocator would double its time. */
void *libc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void libc_free(void *block) __asm__("__libc_free");
int libc_mallopt(int option, int value) __asm__("__libc_mallopt");

/* The word before a block holds its size. */
static void *block_resize(void *block, int size)
{
	int64_t *words = libc_realloc(block ? (int64_t *)block - 1 : NULL, sizeof(*words) + size);

	REQUIRE(words);
	words[0] = size;
	return words + 1;
}

static void *block_new(int size)
{
	return block_resize(NULL, size);
}

static void block_free(void *block)
{
	libc_free((int64_t *)block - 1);
}

static int block_size(void *block)
{
	return (int)((int64_t *)block)[-1];
}

static void configure_memory(void)
{
	sqlite3_mem_methods methods;

	REQUIRE(sqlite3_config(SQLITE_CONFIG_GETMALLOC, &methods) == SQLITE_OK);
	methods.xMalloc = block_new;
	methods.xRealloc = block_resize;
	methods.xFree = block_free;
	methods.xSize = block_size;
	sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
	libc_mallopt(M_TRIM_THRESHOLD, MIB(64));
	/* Else each scratch table of a query starts with a large allocation. */
	sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
}

static void make_empty_file(void)
{
	AUTO_FREE char *path = xasprintf("%s/perf.db", fuzz_directory());
	struct stat status;
	struct error err;

	configure_memory();
	REQUIRE(staged_file_open(&file, path, S_IRUSR | S_IWUSR, &err));
	db_loader_close(db_loader_open(&file, &err));
	REQUIRE(kept_db && fstat(file.fd, &status) == 0);
	REQUIRE(db_run(kept_db, "PRAGMA mmap_size = 0x10000000", &err));
	mapped_file = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file.fd, 0);
	REQUIRE(mapped_file != MAP_FAILED);
	text_add_bytes(&empty_file, mapped_file, (size_t)status.st_size);
}

struct db_loader *fuzz_loader_open(void)
{
	struct error err;

	if (!empty_file.length)
		make_empty_file();
	REQUIRE(ftruncate(file.fd, (off_t)empty_file.length) == 0);
	memcpy(mapped_file, empty_file.chars, empty_file.length);

	struct db_loader *loader = db_loader_open(&file, &err);

	if (!loader)
		fuzz_fail("%s", err.message);
	return loader;
}
