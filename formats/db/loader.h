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

/* The append-only tables of numbers. See schema.sql. */
enum db_bulk_table {
	BULK_SAMPLE,
	BULK_DETAIL,
	BULK_RAW,
	BULK_REGISTER,
	BULK_BRANCH,
	BULK_READING,
	BULK_COUNTER,
	BULK_THROTTLE,
	BULK_LOSS,
	BULK_SWITCH,
	BULK_OFF_CPU,
	BULK_MAPPING,
	BULK_FRAME,
	BULK_STACK,
	BULK_PROFILE,
	BULK_FUNCTION_PROFILE,
	BULK_CALL_PROFILE,
	BULK_TABLE_COUNT,
};

enum {
	DB_ROW_MOST_COLUMNS = 24,
};

/* The columns after the table's INTEGER PRIMARY KEY, in order. Those left off the end are NULL. */
struct db_row {
	uint32_t count;
	uint32_t nulls; /* a bit for each column */
	int64_t values[DB_ROW_MOST_COLUMNS];
};

static inline void row_start(struct db_row *row)
{
	row->count = 0;
	row->nulls = 0;
}

static inline void row_add_if(struct db_row *row, bool is_known, uint64_t value)
{
	row->nulls |= (uint32_t)!is_known << row->count;
	row->values[row->count++] = (int64_t)value;
}

static inline void row_add(struct db_row *row, uint64_t value)
{
	row_add_if(row, true, value);
}

/* A reference to another row, where 0 stands for none. */
static inline void row_add_id(struct db_row *row, uint64_t id)
{
	row_add_if(row, id != 0, id);
}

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
#define DB_INT(value) DB_INT_IF(true, value)
#define DB_ID(id) DB_INT_IF((id) != 0, id)
#define DB_REAL_IF(is_known, value)                                                                \
	((struct db_value){ (is_known) ? DB_TYPE_REAL : DB_TYPE_NULL, .real = (value) })
#define DB_BYTES(value) ((struct db_value){ DB_TYPE_BYTES, .text = (value) })
#define DB_TEXT(value) ((struct db_value){ DB_TYPE_TEXT, .text = (value) })

/* `file` is empty and outlives the loader. It passes for a database only after the finish. */
struct db_loader *db_loader_open(const struct staged_file *file, struct error *err);
/* Optional: they write the bulk rows. Stop or free them before closing the loader. */
void db_loader_use_workers(struct db_loader *loader, struct workers *workers);
void db_loader_close(struct db_loader *loader);

/* Ids must rise within each table. */
void db_append(struct db_loader *loader, enum db_bulk_table table, uint64_t id,
	       const struct db_row *row);
/* For a table of a key and one BLOB. */
void db_append_blob(struct db_loader *loader, enum db_bulk_table table, uint64_t id,
		    const void *bytes, size_t size);
/* A row of _payload, the one per-sample table of text. */
void db_append_payload(struct db_loader *loader, uint64_t sample_id, const char *json,
		       size_t length);
/* False once a write has failed. Cheap. */
bool db_loader_is_sound(const struct db_loader *loader, struct error *err);
bool db_loader_end_bulk(struct db_loader *loader, struct error *err);

/* After the bulk: one row, with every column. `table` is a string constant. */
void db_insert_values(struct db_loader *loader, const char *table, const struct db_value *values,
		      size_t count);
#define db_insert(loader, table, ...)                                                              \
	db_insert_values(loader, table, (const struct db_value[]){ __VA_ARGS__ },                  \
			 sizeof((const struct db_value[]){ __VA_ARGS__ }) /                        \
				 sizeof(struct db_value))

/* After the bulk: the connection, inside its transaction, on which the views can be read. */
sqlite3 *db_loader_connection(const struct db_loader *loader);
bool db_loader_finish(struct db_loader *loader, struct error *err);
