/*
 * The one printer of rows, on standard output:
 *
 *	struct row_options options;
 *
 *	if (!row_options_parse(args, REPORT_ROWS, &options, &err) ||
 *	    !rows_print(&options, query, styles, &err))
 *
 * Rows that C code makes go through SQLite too: a TEMP table works on a read-only connection.
 */
#pragma once

#include "cli/options/args.h"

#include <sqlite3.h>

enum row_format {
	FORMAT_TABLE,
	FORMAT_CSV,
	FORMAT_JSON,
};

enum {
	ALL_ROWS = 0,
	REPORT_ROWS = 20,
	HUNDREDTH_MS = 10000, /* in ns: the step of WORD_DURATION */
};

struct row_options {
	enum row_format format;
	int64_t limit;
	bool is_limit_given;
};

extern const struct option_spec format_options[]; /* --format */
extern const struct option_spec limit_options[];  /* --limit */

/* Without --limit a table stops after `table_limit` rows, and says so; csv and json show all. */
bool row_options_parse(const struct args *args, int64_t table_limit, struct row_options *options,
		       struct error *err);

/* How a table words a column for people. csv and json always carry the exact value. */
enum wording {
	WORD_PLAIN,
	WORD_HIDDEN,
	WORD_NAME,     /* shortened if long; "function" gets the row's `local_to`, if any */
	WORD_COUNT,    /* 1,234,567 */
	WORD_DURATION, /* nanoseconds, as 1,234.57 ms */
	WORD_LATENCY,  /* nanoseconds, in the unit that suits each: 3.21 us */
	WORD_PERCENT,  /* 12.345 as 12.3% */
	WORD_RATIO,    /* 0.500 */
	WORD_FLAG,     /* "yes", or nothing for 0 */
	WORD_BAR,      /* a percentage as a bar */
};

/* A list of these ends with a zeroed one. Columns that it does not name are plain. */
struct column_style {
	const char *column;
	enum wording wording;
	bool is_change;	     /* positive numbers get a + */
	const char *heading; /* NULL: the column's name */
};

/* Steps through the query. `styles` may be NULL. */
bool rows_print(const struct row_options *options, sqlite3_stmt *query,
		const struct column_style *styles, struct error *err);

/* The same for several queries, whose rows share one JSON array. Set `options`; zero the rest. */
struct row_printer {
	struct row_options options;
	uint64_t results, rows; /* printed so far */
};

bool row_printer_add(struct row_printer *printer, sqlite3_stmt *query,
		     const struct column_style *styles, struct error *err);
/* Also after a failure, so that what was printed is whole. */
void row_printer_end(const struct row_printer *printer, bool has_succeeded);
