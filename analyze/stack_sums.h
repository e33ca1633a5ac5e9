/*
 * The SQL aggregate stack_sums(BY, stack_id, weight, samples), where BY is 'function', 'dso' or
 * 'call'. It gives what a join with stack_frame would, but reads each node of the stacks once,
 * and not once for every stack through it. --show-sql prints the join instead.
 *
 * The result is a JSON array of [function_id, caller_id, self, total, self_samples,
 * total_samples]. A dso, or a name that several functions have, goes by one of its functions. Only
 * a call has a caller.
 */
#pragma once

#include <sqlite3.h>

void stack_sums_register(sqlite3 *db);
