#pragma once

#include "cli/reports/report.h"

/* The whole of `pconv callers` or `pconv callees`. */
int run_calls_report(const struct args *args, const char *sql, const char *heading);
