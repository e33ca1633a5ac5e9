#pragma once

#include "cli/reports/report.h"

/*
 * As report_start(), for a report that adds up every event unless --event names one: loads and
 * stores are two events, and so are the cycles of a hybrid machine.
 */
bool report_start_all_events(struct report *report, const struct args *args, struct error *err);
