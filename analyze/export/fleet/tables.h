/* The tables of a fleet directory. Their columns are read from this release's views. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <sqlite3.h>

enum {
	FLEET_MOST_TABLES = 48,
};

struct fleet_view {
	const char *name;
	const char *order;  /* total within a recording, and keeps the recordings in turn */
	const char *source; /* for a view without a recording_id, a subquery that adds one */
	/* The columns that follow from frame_id, which is not exported. Each is between blanks. */
	const char *of_frame;
	bool is_compared; /* it shows whether a second conversion gave other rows */
};

struct fleet_column {
	char *name;
	char *type;			     /* Spark's */
	const struct fleet_table *refers_to; /* whose ids it holds, or NULL */
	bool is_of_frame;
};

struct fleet_table {
	const struct fleet_view *view;
	VEC(struct fleet_column) columns; /* those after uid */
	bool has_ids;
};

/* `recording` is the last. Columns point into this, so it must not move. */
struct fleet_tables {
	struct fleet_table items[FLEET_MOST_TABLES];
	size_t count;
};

bool fleet_tables_describe(struct fleet_tables *tables, struct error *err);
void fleet_tables_free(struct fleet_tables *tables);

/*
 * The recording's id, then the columns, from recording ?1 on. NULL for what an older file lacks.
 * Where the view has `of_frame`, those columns are NULL too, and the frame_id and id follow.
 */
sqlite3_stmt *fleet_table_rows(const struct fleet_table *table, sqlite3 *db, struct error *err);
/* The row with the id ?1 in the same form, with only the columns that those rows leave out. */
sqlite3_stmt *fleet_table_frame(const struct fleet_table *table, sqlite3 *db, struct error *err);
/* The recording's id and the row's, in order. */
sqlite3_stmt *fleet_table_ids(const struct fleet_table *table, sqlite3 *db, struct error *err);

/* Writes tables.sql, unless this release or a later one already has. */
bool fleet_tables_declare(const struct fleet_tables *tables, const char *directory,
			  struct error *err);
