/* The text of source lines, for the reports that show it. */
#pragma once

#include "cli/reports/report.h"

extern const struct option_spec source_dir_options[];

/*
 * Makes the table source_line (file, line, source), from the files that are found. `wanted_sql`
 * gives a file, a line and a dso's id, in that order.
 */
bool source_lines_load(struct report *report, const struct args *args, const char *wanted_sql,
		       struct error *err);
