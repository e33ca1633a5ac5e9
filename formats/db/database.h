/* Opening pconv databases, and adding recordings to one. Messages name the file. */
#pragma once

#include "formats/db/facts.h"

#include <sqlite3.h>
#include <stddef.h>

/* Whether `path` is a regular file that starts as any SQLite database does. */
bool db_is_sqlite_file(const char *path);

/* Whether its header is that of a pconv database, whole or not, and of no newer one. */
bool db_is_ours(const char *path, struct error *err);

/* Read-only and with SQLite's defences on. NULL for a file that is not ours, or is newer. */
sqlite3 *db_open(const char *path, struct error *err);

/* An empty database that lasts as long as the connection. */
sqlite3 *db_open_scratch(struct error *err);
/* Makes this release's tables and views in an empty database. */
bool db_create_schema(sqlite3 *db, struct error *err);

/*
 * Keeps writers out of the database at `path` until `*lock` is closed, so that it can be replaced.
 * Fails only if another program is using it: a damaged or missing file is no obstacle.
 */
bool db_lock_out_writers(const char *path, sqlite3 **lock, struct error *err);

/* Whether recordings can be appended to `path`: a quick refusal before the work of converting. */
bool db_can_append(const char *path, struct error *err);

/*
 * Copies the recording of each freshly loaded file in `parts` into the database at `path`, all
 * in one transaction, after upgrading it. is_new[i] is false when the uid of part i was there
 * already, and nothing was copied.
 */
bool db_append_recordings(const char *path, const char *const *parts, size_t count,
			  struct db_checks checks, bool *is_new, struct error *err);
