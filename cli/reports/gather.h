/* Rows from several sources in one table, for a report that compares them. */
#pragma once

#include "cli/reports/report.h"

struct gatherer {
	const char *table;
	size_t sources;
	struct parameters parameters; /* of the query that reads the table */
	sqlite3 *db;		      /* holds the table */
	struct text script;	      /* does the same in the sqlite3 shell */
	int64_t rows_added;	      /* to the table, by the last gatherer_add() */
};

bool gatherer_open(struct gatherer *gatherer, const char *table, struct error *err);
void gatherer_close(struct gatherer *gatherer);

/* Adds the rows that `sql` gives on the report's source or, for --show-sql, adds to the script. */
bool gatherer_add(struct gatherer *gatherer, struct report *report, const char *sql,
		  struct error *err);
/* The rows that `sql` makes of the table or, for --show-sql, the whole script. */
bool gatherer_print(struct gatherer *gatherer, const struct report *report, const char *sql,
		    const struct column_style *styles, struct error *err);
