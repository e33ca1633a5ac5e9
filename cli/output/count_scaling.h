/*
 * Scales pconv stat's counts by the rule of the `event_count` view, in a database in memory,
 * so that what it prints is what its recording will say.
 */
#pragma once

#include "record/count.h"

#include <sqlite3.h>

/* Sets the estimate of each count that ran for less than it was enabled. Close `*db` at the end. */
bool counts_scale(sqlite3 **db, const struct event_list *events, const struct count_parts *parts,
		  struct count *counts, struct error *err);
