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

/* Writes DIRECTORY/VIEW/UID.csv.gz, with `mode`, for each recording, and DIRECTORY/tables.sql. */
bool export_fleet(sqlite3 *db, const char *directory, mode_t mode, struct fleet_result *result,
		  struct error *err);
