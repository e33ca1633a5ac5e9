#include "formats/db/loader.h"

#include "base/text.h"
#include "base/vec.h"
#include "formats/db/connection.h"
#include "formats/db/database.h"
#include "formats/db/row_queue.h"
#include "formats/db/tables.h"

enum {
	PAYLOAD_TABLE = BULK_TABLE_COUNT,
};

static const char *const bulk_table_names[] = { BULK_TABLE_NAMES "_payload" };

struct cached_insert {
	const char *table;
	sqlite3_stmt *statement;
};

struct db_loader {
	const struct staged_file *file;
	sqlite3 *db;
	struct page_file *pages;
	struct page_tree *trees[COUNT_OF(bulk_table_names)];
	struct row_queue *queue; /* NULL without workers */
	VEC(struct cached_insert) inserts;
	struct text escaped;
	bool has_failed;
	struct error failure;
};

static bool create_schema(sqlite3 *db, struct error *err)
{
	/* No journal and no sync: a file that is not finished is thrown away. */
	AUTO_FREE char *settings = xasprintf("PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE;"
					     "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
					     "PRAGMA foreign_keys = OFF;"
					     "BEGIN; PRAGMA user_version = %d",
					     DB_PAGE_SIZE, DB_LAYOUT);

	return db_run(db, settings, err) && db_create_schema(db, err) && db_run(db, "COMMIT", err);
}

static bool open_trees(struct db_loader *loader, struct error *err)
{
	int64_t page_count = 0;

	if (!db_integer(loader->db, "PRAGMA page_count", &page_count, err))
		return false;
	loader->pages = page_file_open(loader->file->fd, (uint32_t)page_count);
	AUTO_FINALIZE sqlite3_stmt *roots =
		db_prepare(loader->db, "SELECT name, rootpage FROM sqlite_master", err);

	if (!roots)
		return false;
	while (db_next_row(roots))
		for (size_t i = 0; i < COUNT_OF(bulk_table_names); i++)
			if (strcmp(db_column_text(roots, 0), bulk_table_names[i]) == 0)
				loader->trees[i] = page_tree_open(
					loader->pages, (uint32_t)sqlite3_column_int64(roots, 1));
	return db_ended_well(roots, err);
}

struct db_loader *db_loader_open(const struct staged_file *file, struct error *err)
{
	struct db_loader *loader = xcalloc(1, sizeof(*loader));

	loader->file = file;
	loader->db = db_connect(file->temporary_path, DB_LOAD, err);
	if (loader->db && create_schema(loader->db, err) && open_trees(loader, err))
		return loader;
	error_add_context(err, "cannot write %s", file->path);
	db_loader_close(loader);
	return NULL;
}

void db_loader_use_workers(struct db_loader *loader, struct workers *workers)
{
	loader->queue = row_queue_new(workers);
}

void db_loader_close(struct db_loader *loader)
{
	if (!loader)
		return;
	vec_each(insert, &loader->inserts)
		sqlite3_finalize(insert->statement);
	vec_free(&loader->inserts);
	sqlite3_close_v2(loader->db);
	row_queue_free(loader->queue);
	page_file_close(loader->pages);
	text_free(&loader->escaped);
	free(loader);
}

bool db_loader_is_sound(const struct db_loader *loader, struct error *err)
{
	const int number = page_file_error(loader->pages);

	if (LIKELY(!number && !loader->has_failed))
		return true;
	return fail(err, "cannot write %s: %s", loader->file->path,
		    number ? strerror(number) : loader->failure.message);
}

/* This and prepare_insert() do nothing after a failure, so that the first one is reported. */
static void run(struct db_loader *loader, const char *sql)
{
	if (!loader->has_failed && !page_file_error(loader->pages))
		loader->has_failed = !db_run(loader->db, sql, &loader->failure);
}

static sqlite3_stmt *prepare_insert(struct db_loader *loader, const char *table, size_t count)
{
	if (loader->has_failed)
		return NULL;
	sqlite3_stmt *statement = db_prepare_insert(loader->db, table, count, &loader->failure);

	loader->has_failed = !statement;
	return statement;
}

static void step(struct db_loader *loader, sqlite3_stmt *statement)
{
	loader->has_failed = !db_step_once(statement, &loader->failure);
}

void db_append_row(struct db_loader *loader, unsigned table, uint64_t id, const struct db_row *row)
{
	if (loader->queue)
		row_queue_add(loader->queue, loader->trees[table], id, row);
	else
		page_tree_add_row(loader->trees[table], id, row);
}

static void append_bytes(struct db_loader *loader, unsigned table, uint64_t id, const void *bytes,
			 size_t size)
{
	const bool is_text = table == PAYLOAD_TABLE;

	if (loader->queue)
		row_queue_add_bytes(loader->queue, loader->trees[table], id, bytes, size, is_text);
	else
		page_tree_add_bytes(loader->trees[table], id, bytes, size, is_text);
}

void db_append_blob(struct db_loader *loader, unsigned table, uint64_t id, const void *bytes,
		    size_t size)
{
	append_bytes(loader, table, id, bytes, size);
}

void db_append_payload(struct db_loader *loader, uint64_t sample_id, const char *json,
		       size_t length)
{
	append_bytes(loader, PAYLOAD_TABLE, sample_id, json, length);
}

bool db_loader_end_bulk(struct db_loader *loader, struct error *err)
{
	if (loader->queue)
		row_queue_drain(loader->queue);
	page_file_finish(loader->pages);
	run(loader, "BEGIN IMMEDIATE");
	return db_loader_is_sound(loader, err);
}

static sqlite3_stmt *insert_statement(struct db_loader *loader, const char *table, size_t count)
{
	vec_each(insert, &loader->inserts)
		if (insert->table == table)
			return insert->statement;
	sqlite3_stmt *statement = prepare_insert(loader, table, count);

	vec_push(&loader->inserts, { table, statement });
	return statement;
}

static void bind_value(struct db_loader *loader, sqlite3_stmt *statement, int position,
		       const struct db_value *value)
{
	if (value->type == DB_TYPE_INTEGER) {
		sqlite3_bind_int64(statement, position, value->integer);
	} else if (value->type == DB_TYPE_REAL) {
		sqlite3_bind_double(statement, position, value->real);
	} else if (value->type == DB_TYPE_NULL || !value->text) {
		sqlite3_bind_null(statement, position);
	} else if (value->type == DB_TYPE_TEXT) {
		sqlite3_bind_text(statement, position, value->text, -1, SQLITE_STATIC);
	} else {
		text_clear(&loader->escaped);
		text_add_escaped(&loader->escaped, value->text, strlen(value->text));
		sqlite3_bind_text(statement, position, text_chars(&loader->escaped), -1,
				  SQLITE_TRANSIENT);
	}
}

void db_insert_values(struct db_loader *loader, const char *table, const struct db_value *values,
		      size_t count)
{
	sqlite3_stmt *statement = insert_statement(loader, table, count);

	if (loader->has_failed)
		return;
	for (size_t i = 0; i < count; i++)
		bind_value(loader, statement, (int)i + 1, &values[i]);
	step(loader, statement);
}

sqlite3 *db_loader_connection(const struct db_loader *loader)
{
	return loader->db;
}

bool db_loader_finish(struct db_loader *loader, struct error *err)
{
	AUTO_FREE char *mark = xasprintf("PRAGMA application_id = %d", DB_APPLICATION_ID);

	run(loader, "COMMIT");
	/* On its own and last: without it, no half-written file passes for a database. */
	run(loader, mark);
	return db_loader_is_sound(loader, err);
}
