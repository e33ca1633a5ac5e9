#include "cli/command.h"
#include "cli/options/measure.h"
#include "cli/output/message.h"
#include "cli/output/rows.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"
#include "record/events/catalog.h"

#include <fnmatch.h>
#include <strings.h>

struct listing {
	const char *pattern;
	sqlite3_stmt *insert;
	size_t count;
	bool is_good;
	struct error *err;
};

static bool matches(const char *pattern, const char *name, const char *kind)
{
	/* perf's words for two of the kinds. */
	const char *spelled = strcasecmp(pattern, "hw") == 0   ? "hardware"
			      : strcasecmp(pattern, "sw") == 0 ? "software"
							       : NULL;

	return spelled ? strcmp(spelled, kind) == 0
		       : strcasecmp(pattern, kind) == 0 || strcasestr(name, pattern) ||
				 fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static void add(void *context, const char *name, const char *kind, const char *terms)
{
	struct listing *listing = context;
	const char *const cells[] = { name, kind, terms };

	if (!listing->is_good || !matches(listing->pattern, name, kind))
		return;
	for (size_t i = 0; i < COUNT_OF(cells); i++)
		sqlite3_bind_text(listing->insert, (int)i + 1, cells[i], -1, SQLITE_STATIC);
	listing->is_good = db_step_once(listing->insert, listing->err);
	listing->count++;
}

static bool list(sqlite3 *db, const char *pattern, const struct row_options *rows,
		 struct error *err)
{
	if (!db_run(db, "BEGIN; CREATE TEMP TABLE events (event, kind, terms)", err))
		return false;

	AUTO_FINALIZE sqlite3_stmt *insert =
		db_prepare(db, "INSERT INTO events VALUES (?, ?, ?)", err);
	AUTO_FINALIZE sqlite3_stmt *query = db_prepare(db, "SELECT * FROM events", err);
	struct listing listing = { pattern, insert, .is_good = insert && query, .err = err };

	catalog_walk(&this_machine, add, &listing, measure_say);
	if (listing.is_good && !listing.count)
		say_note("this machine has no event that matches '%s'", pattern);
	return listing.is_good && rows_print(rows, query, NULL, err);
}

static int run(const struct args *args)
{
	struct row_options rows;
	struct error err;

	if (!row_options_parse(args, ALL_ROWS, &rows, &err))
		return say_failure(&err);

	sqlite3 *db = db_open_scratch(&err);
	const bool is_good =
		db && list(db, args->operands.count ? args->operands.items[0] : "", &rows, &err);

	sqlite3_close(db);
	return is_good ? EXIT_DONE : say_failure(&err);
}

const struct command list_command = {
	.name = "list",
	.topic = TOPIC_RECORD,
	.summary = "show the events that this machine can measure",
	.operands = "[PATTERN]",
	.description =
		"Each name can be given to -e. PATTERN is part of a name, a glob, or a kind:\n"
		"hardware, cache, software, pmu, vendor or tracepoint.\n",
	.examples = "pconv list cache\n"
		    "pconv list 'sched:*'\n",
	.options = OPTION_LISTS(format_options),
	.most_operands = 1,
	.run = run,
};
