/*
 * Scales pconv stat's counts by the rule of the `event_count` view, and derives figures by those
 * of `metric`, in a database in memory, so that what it prints is what its recording will say.
 */
#pragma once

#include "record/count.h"

#include <sqlite3.h>

/* Sets the estimate of each count that ran for less than it was enabled. Close `*db` at the end. */
bool counts_scale(sqlite3 **db, const struct event_list *events, const struct count_parts *parts,
		  struct count *counts, struct error *err);

struct count_metric {
	const char *name, *title, *unit; /* NULL where an event has none */
	double value;
};

/* Fills in a metric for each event that has one, from the means of the runs. */
bool counts_derive(sqlite3 **db, const struct event_list *events,
		   const struct count_results *results, struct count_metric *metrics,
		   struct arena *texts, struct error *err);
