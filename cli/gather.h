/* Rows from several sources in one table, for a report that compares them. */
#pragma once

#include "cli/report.h"

struct gatherer {
	const struct gathering *gathering;
	sqlite3 *db;	    /* holds the table */
	struct text script; /* does the same in the sqlite3 shell */
	int64_t rows_added; /* to the table, by the last gatherer_add() */
};

bool gatherer_open(struct gatherer *gatherer, const struct gathering *gathering, struct error *err);
void gatherer_close(struct gatherer *gatherer);

/* Comes before the SQL for gatherer_add() is made from the report's selection. */
void gatherer_prepare(struct report *report);
/* Adds the rows that `sql` gives on the report's source or, for --show-sql, adds to the script. */
bool gatherer_add(struct gatherer *gatherer, const struct report *report, const char *sql,
		  struct error *err);
/* The rows that `sql` makes of the table or, for --show-sql, the whole script. */
bool gatherer_print(const struct gatherer *gatherer, const struct report *report, const char *sql,
		    const struct column_style *styles, struct error *err);
