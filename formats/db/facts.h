/* What is worked out from the stored rows, and what an older release never stored. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>
#include <stdint.h>

/* The checks, which belong to a layer above this one. */
struct db_checks {
	uint32_t fingerprint; /* changes when any of them does */
	/*
	 * Runs `insert` for each finding. It takes recording_id, event_id, cpu, start_ts, end_ts,
	 * check, severity, message, spoils, cause and advice.
	 */
	bool (*store_findings)(sqlite3 *db, sqlite3_stmt *insert, struct error *err);
};

/* The last rows of a freshly loaded file: derived facts, then findings, then its layout. */
bool db_complete_facts(sqlite3 *db, struct db_checks checks, struct error *err);

/*
 * Fails with "convert it again" if the `absent_fact` view lists `fact` for the recording, or
 * with a `recording_id` of 0 for any.
 */
bool db_require_fact(sqlite3 *db, const char *fact, int64_t recording_id, struct error *err);

/* The rest is for formats/db. */

/* Runs the schema's rules over every recording. */
bool db_derive_facts(sqlite3 *db, struct error *err);
bool db_renew_findings(sqlite3 *db, struct db_checks checks, struct error *err);
/* Of the schema and the checks together. */
int64_t db_fingerprint(struct db_checks checks);
/* Fills _layout. `model` has the schema's tables, with no column that a user added. */
bool db_store_layout(sqlite3 *db, sqlite3 *model, struct db_checks checks, struct error *err);
