/* The results of pconv stat: for people on standard error, or as rows on standard output. */
#pragma once

#include "cli/output/rows.h"
#include "record/count.h"

struct count_printer {
	struct row_options options;
	sqlite3 *db; /* gathers csv and json rows */
	sqlite3_stmt *insert;
	sqlite3 *scaling_db;
};

/* Set `options` and zero the rest first. Close it even after a failure. */
bool count_printer_open(struct count_printer *printer, struct error *err);
void count_printer_close(struct count_printer *printer);

/* A count_options.scale and a count_options.show_interval, whose context is the printer. */
void count_printer_scale(const struct event_list *events, const struct count_parts *parts,
			 struct count *counts, void *context);
void count_printer_interval(const struct event_list *events, const struct count_round *interval,
			    void *context);
bool count_printer_totals(struct count_printer *printer, const struct event_list *events,
			  const struct count_results *results, struct error *err);
