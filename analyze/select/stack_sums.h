/*
 * A short cut to the rows of sums/function.sql, binary.sql and call.sql. It reads each node of
 * the stacks once, and not once for every stack through it.
 */
#pragma once

#include "analyze/select/selection.h"

bool stack_sums_can_fill(const char *name);
/* The table selected_NAME is there, and empty. */
bool stack_sums_fill(struct selection *selection, const char *name, struct error *err);
