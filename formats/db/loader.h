/*
 * Fills a new database with one recording, whose ids all start at 1. Rows of the big tables are
 * appended first, in bulk; then the rest are inserted. Write errors are kept, and reported by
 * the next call that returns one.
 */
#pragma once

#include "base/error.h"
#include "base/file.h"
#include "base/workers.h"

#include <sqlite3.h>
#include <stdint.h>

struct db_loader;

enum {
	DB_ROW_MOST_COLUMNS = 24,
};

/* The columns after the table's INTEGER PRIMARY KEY, in order. Those left off the end are NULL. */
struct db_row {
	uint32_t count;
	uint32_t nulls; /* a bit for each column */
	int64_t values[DB_ROW_MOST_COLUMNS];
};

enum db_type {
	DB_TYPE_NULL,
	DB_TYPE_INTEGER,
	DB_TYPE_REAL,
	DB_TYPE_BYTES, /* any NUL-terminated bytes; stored as escaped text */
	DB_TYPE_TEXT,  /* valid UTF-8, such as JSON; stored as it is */
};

struct db_value {
	enum db_type type;
	union {
		int64_t integer;
		double real;
		const char *text; /* NULL is stored as NULL */
	};
};

#define DB_INT_IF(is_known, value)                                                                 \
	((struct db_value){ (is_known) ? DB_TYPE_INTEGER : DB_TYPE_NULL,                           \
			    .integer = (int64_t)(value) })
#define DB_NULL ((struct db_value){ DB_TYPE_NULL, .integer = 0 })
#define DB_INT(value) DB_INT_IF(true, value)
#define DB_ID(id) DB_INT_IF((id) != 0, id)
#define DB_REAL_IF(is_known, value)                                                                \
	((struct db_value){ (is_known) ? DB_TYPE_REAL : DB_TYPE_NULL, .real = (value) })
#define DB_BYTES(value) ((struct db_value){ DB_TYPE_BYTES, .text = (value) })
#define DB_TEXT(value) ((struct db_value){ DB_TYPE_TEXT, .text = (value) })

/*
 * Rows are written by column name, through the structs that the build makes of the schema: include
 * formats/db/tables.h. A column that is left out, or NULL, takes its default if it has one.
 *
 *	db_insert(loader, _file, .id = DB_INT(1), .path = DB_BYTES(path));
 *
 * db_append() is for the bulk, and for tables of integers that have an INTEGER PRIMARY KEY first
 * and no index. Keys must rise within each table. db_insert() is for any table, after the bulk.
 */
#define db_append(loader, table, ...)                                                              \
	append_to##table(loader, &(const struct row##table){ __VA_ARGS__ })
#define db_insert(loader, table, ...)                                                              \
	insert_into##table(loader, &(const struct row##table){ __VA_ARGS__ })

/* `file` is empty and outlives the loader. It passes for a database only after the finish. */
struct db_loader *db_loader_open(const struct staged_file *file, struct error *err);
/* Optional: they write the bulk rows. Stop or free them before closing the loader. */
void db_loader_use_workers(struct db_loader *loader, struct workers *workers);
void db_loader_close(struct db_loader *loader);

/* For a table of a key and one BLOB. `table` is one of the BULK_ constants. */
void db_append_blob(struct db_loader *loader, unsigned table, uint64_t id, const void *bytes,
		    size_t size);
/* A row of _payload, the one per-sample table of text. */
void db_append_payload(struct db_loader *loader, uint64_t sample_id, const char *json,
		       size_t length);
/* False once a write has failed. Cheap. */
bool db_loader_is_sound(const struct db_loader *loader, struct error *err);
bool db_loader_end_bulk(struct db_loader *loader, struct error *err);

/* After the bulk: the connection, inside its transaction, on which the views can be read. */
sqlite3 *db_loader_connection(const struct db_loader *loader);
bool db_loader_finish(struct db_loader *loader, struct error *err);

/* The rest serves formats/db/tables.h. `table` is a BULK_ constant, or a string constant. */
void db_append_row(struct db_loader *loader, unsigned table, uint64_t id, const struct db_row *row);
void db_insert_values(struct db_loader *loader, const char *table, const struct db_value *values,
		      size_t count);

/* So that a row's struct dissolves into registers. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

static inline struct db_value db_value_or(struct db_value value, struct db_value fallback)
{
	return value.type == DB_TYPE_NULL || (value.type >= DB_TYPE_BYTES && !value.text) ? fallback
											  : value;
}

/* Returns the column's bit if it is not NULL. */
ALWAYS_INLINE uint32_t db_row_set(struct db_row *row, unsigned column, struct db_value value)
{
	row->values[column] = value.integer;
	return (uint32_t)(value.type != DB_TYPE_NULL) << column;
}

ALWAYS_INLINE void db_row_close(struct db_row *row, uint32_t known)
{
	row->count = known ? 32 - __builtin_clz(known) : 0;
	row->nulls = ~known;
}
