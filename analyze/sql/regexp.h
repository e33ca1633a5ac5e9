/* "X REGEXP PATTERN", in the dialect of the sqlite3 shell. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

void db_define_regexp(sqlite3 *db);
/* Fails with what is wrong with the pattern. */
bool regexp_check(const char *pattern, struct error *err);
