/* median(Y), percentile(Y, P), percentile_cont(Y, F) and percentile_disc(Y, F), as SQLite 3.51's.
 */
#pragma once

#include <sqlite3.h>

void db_define_percentiles(sqlite3 *db);
