#pragma once

#include "base/error.h"

#include <sqlite3.h>

/* Adds what to try next to SQLite's complaint about the user's `sql`, where that is known. */
void hint_at_query_fault(sqlite3 *db, const char *sql, struct error *err);
