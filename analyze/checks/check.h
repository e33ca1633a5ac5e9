/* Whether a recording can be trusted. Each check is one query in analyze/checks/. */
#pragma once

#include "base/diag.h"
#include "base/error.h"
#include "formats/db/facts.h"

struct check {
	const char *id;
	const char *sql; /* begins with its description, as a comment */
};

/* Ends with a zeroed one. Findings of equal severity come in this order. */
extern const struct check all_checks[];

/* In any letter case, or NULL. */
const struct check *check_named(const char *id);

struct maybe_integer {
	bool is_known;
	int64_t value;
};

struct finding {
	const struct check *check;
	enum severity severity;
	int64_t recording_id;
	struct maybe_integer event_id, cpu, start_ts, end_ts;
	char *message;
	char *spoils, *cause, *advice; /* may be NULL */
};

struct findings {
	VEC(struct finding) list; /* worst first */
};

/* Judges every recording in the database. */
bool checks_run(sqlite3 *db, struct findings *findings, struct error *err);
/* Runs `insert` for each, with the values that struct db_checks lists. */
bool findings_insert(const struct findings *findings, sqlite3_stmt *insert, struct error *err);
void findings_free(struct findings *findings);

/* How a database comes to hold the findings of this release, in its `finding` view. */
struct db_checks checks_for_database(void);
