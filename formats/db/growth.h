/*
 * Gives a database that another release wrote this release's tables, views, derived facts and
 * findings. Both functions fail if the file has lost a table or column that it once had.
 */
#pragma once

#include "formats/db/facts.h"

/*
 * For this connection only, as temporary objects that hide the file's. A view is code, and a
 * stranger's could lie or never end, so ours also stand in where someone altered one of this
 * release's. `*altered` is then its name, else NULL.
 */
bool db_stand_in(sqlite3 *db, struct db_checks checks, const char **altered, struct error *err);

/* For good, inside the caller's transaction. Writes nothing to a file that is up to date. */
bool db_upgrade(sqlite3 *db, struct db_checks checks, struct error *err);
