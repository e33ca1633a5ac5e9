/*
 * A short cut to the sums that only add up weight and samples by a key, such as sums/stack.sql.
 * SQLite would sort all the rows to group them; this hashes them.
 */
#pragma once

#include "analyze/select/selection.h"

bool keyed_sums_can_fill(const char *name);
/* The table selected_NAME is there, and empty. */
bool keyed_sums_fill(struct selection *selection, const char *name, struct error *err);
