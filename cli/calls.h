#pragma once

#include "cli/report.h"

/* The whole of `pconv callers` or `pconv callees`. */
int run_calls_report(const struct args *args, enum call_direction direction);
