/* Rows as an aligned table. The first ones set the widths, and the rest stream past. */
#pragma once

#include "cli/output/rows.h"

struct grid;

struct grid *grid_open(sqlite3_stmt *query, const struct column_style *styles);
/* The query's current row. */
void grid_add_row(struct grid *grid);
/* Prints what is held back. */
void grid_close(struct grid *grid);
