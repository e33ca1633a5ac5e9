/* What is worth saying about a database that holds one freshly converted recording. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <sqlite3.h>
#include <stdint.h>

struct unnamed_object {
	char *name, *reason, *advice; /* the last two may be empty */
	double percent;
};

struct summary {
	int64_t samples, lost, throttles, events, counts;
	int64_t errors, warnings; /* among its findings */
	VEC(struct unnamed_object) unnamed;
};

bool summary_read(struct summary *summary, sqlite3 *db, struct error *err);
void summary_free(struct summary *summary);
