#pragma once

#include "cli/reports/report.h"

/* The whole of `pconv callers` or `pconv callees`. */
int run_calls_report(const struct args *args, const char *sql, const char *heading);
void say_if_stackless(const struct report *report);
