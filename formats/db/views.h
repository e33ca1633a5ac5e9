/* A view is code, and a stranger's could lie or never end. So pconv runs only its own. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

/*
 * If a view of the file is missing or differs from this release's, all of ours stand in for the
 * file's on this connection, and `*stale` is that view's name, for free(). The file is not
 * changed. Fails if one of our tables is missing.
 */
bool db_use_own_views(sqlite3 *db, char **stale, struct error *err);
