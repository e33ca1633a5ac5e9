/* "Did you mean": the names that are closest to a word that matched none. */
#pragma once

#include "base/text.h"

#include <sqlite3.h>

/*
 * Adds "; did you mean a, b or c?" to `message`, from the first column of the query's rows, or
 * nothing if none is near. Earlier rows win ties.
 */
void near_names_add(struct text *message, sqlite3 *db, const char *names_sql, const char *word);
