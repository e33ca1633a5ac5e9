/* A directory that many hosts export into, and a distributed SQL engine reads: docs/fleet.md. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>
#include <stddef.h>
#include <sys/types.h>

struct fleet_result {
	size_t recordings;
	size_t files_written, files_already_there; /* not counting tables.sql */
	size_t differing; /* recordings that are there with other labels or symbols, and stay so */
};

enum {
	FLEET_MOST_READERS = 4, /* few tables are big */
};

/*
 * Writes DIRECTORY/VIEW/UID.csv.gz, with `mode`, for each recording, and DIRECTORY/tables.sql.
 * `dbs` are connections to one database, then NULLs. Each is used by a thread of its own.
 */
bool export_fleet(sqlite3 *const dbs[FLEET_MOST_READERS], const char *directory, mode_t mode,
		  struct fleet_result *result, struct error *err);
