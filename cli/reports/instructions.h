#pragma once

#include "cli/reports/report.h"

/*
 * Makes the table `listing`, of the instructions of the function that the report has found. Says
 * why where a binary gives none. Fails if the function has neither samples nor branches.
 */
bool instructions_load(struct report *report, const struct args *args, struct error *err);
