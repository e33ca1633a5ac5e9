/* A table's rows as lines of CSV. */
#pragma once

#include "analyze/export/fleet/tables.h"
#include "base/table.h"
#include "base/text.h"

/* Ids are exported from 1, so that they do not depend on what else the database holds. */
struct fleet_origin {
	const char *uid;
	const struct fleet_tables *tables;
	const int64_t *first_ids; /* by table */
};

/* For one recording's rows. Names take far longer to look up than the rest, so each frame's are
 * kept. */
struct fleet_lines {
	const struct fleet_table *table;
	struct fleet_origin origin;
	sqlite3_stmt *frame_row; /* borrowed, from fleet_table_frame() */
	struct text fields;	 /* each ends in a NUL */
	VEC(size_t) frame_starts;
	struct table frame_by_id;
};

void fleet_lines_add_heading(const struct fleet_lines *lines, struct text *out);
/* `row` is one of fleet_table_rows(). Neither of the two ends the line. */
bool fleet_lines_add_row(struct fleet_lines *lines, sqlite3_stmt *row, struct text *out,
			 struct error *err);
void fleet_lines_free(struct fleet_lines *lines);
