/* Which recordings, event and samples a report or an export is about, and the SQL for them. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

#include <sqlite3.h>
#include <stdint.h>

struct number_range {
	int64_t first, last;
};

typedef VEC(struct number_range) number_ranges;

struct time_bound {
	bool is_given;
	bool is_absolute; /* a value of `ts`, rather than the time since the recording's first */
	int64_t ns;
};

/* What the user asked for. A zeroed one lets everything pass. The strings are borrowed. */
struct filters {
	const char
		*recording; /* an id, a path or its end, the start of a uid, or a label KEY=VALUE */
	const char *event;
	VEC(const char *) comms;
	number_ranges pids, tids, cpus;
	struct time_bound from, to; /* `to` itself is outside */
};

void filters_free(struct filters *filters);
bool filters_pick_tasks(const struct filters *filters);
bool filters_pick_cpus_or_times(const struct filters *filters);

struct known_event {
	int64_t id, recording_id, leader_id;
	int64_t twin; /* 1 for the first of this name in its recording, 2 for the next... */
	char *name;
	char *label; /* the name, with "#2" and so on for later twins */
	bool is_ns;  /* its weight is in nanoseconds */
	bool has_plain_samples, has_readings;
};

static inline bool event_has_weight(const struct known_event *event)
{
	return event->has_plain_samples || event->has_readings;
}

struct selection {
	sqlite3 *db;
	const struct filters *filters;
	const char *schema; /* "", or "name." to write SQL for a database attached as that */
	bool is_for_shell;  /* the SQL may not call pconv's own functions */

	struct text recording_ids; /* "1, 2" */
	size_t recording_count;
	VEC(struct known_event) events; /* all events of those recordings, in order */

	/* From selection_choose_event(): at most one event in each recording. */
	const struct known_event *event; /* the first */
	struct text event_ids, plain_event_ids;
	size_t event_count;
	bool has_readings;
	bool is_without_gaps; /* the report leaves out what spans a throttle or a loss */
};

/* Finds the recordings. Both arguments outlive the selection. Free it even after a failure. */
bool selection_open(struct selection *selection, sqlite3 *db, const struct filters *filters,
		    struct error *err);
void selection_free(struct selection *selection);
/* Whether a view has such a row for the recordings. False on an error, which the report meets too.
 */
bool selection_has_row(const struct selection *selection, const char *view, const char *condition);
/* Fails if there are samples, and none has a timestamp. */
bool selection_has_times(const struct selection *selection, struct error *err);
/* For a message: the first few distinct labels, of all events if `is_listed` is NULL. */
void selection_list_events(const struct selection *selection, struct text *list,
			   bool (*is_listed)(const struct known_event *event, const void *context),
			   const void *context);

/*
 * `word` is a label, or a name in any letter case, or enough of one: "cycles" for "cycles:u" or
 * "cpu_core/cycles/". NULL takes the first event that has weight. May be called again.
 */
bool selection_choose_event(struct selection *selection, const char *word, struct error *err);

/* For a caller that chooses among `events` by its own rule. */
void selection_add_event(struct selection *selection, const struct known_event *event);

/* What a word stands for: every event of that name, or just one twin if `twin` is not 0. */
struct event_match {
	const char *name;
	int64_t twin;
};

bool selection_match_event(const struct selection *selection, const char *word,
			   struct event_match *match, struct error *err);
bool event_matches(const struct known_event *event, const struct event_match *match);

enum weighted_columns {
	WITH_STACKS_ONLY = 0,
	WITH_TASK = BIT(0), /* thread_id, pid, tid, comm */
	WITH_CPU = BIT(1),  /* cpu: the sample's, else its stream's */
	WITH_TIME = BIT(2), /* time_ns: since the recording's first timestamp */
};

/*
 * A SELECT of the chosen event's weight under the filters, with the columns stack_id (which can
 * be NULL), samples, weight and those of `columns`. Rows are not grouped: sum them. It reads the
 * `profile` rollup unless CPUs or times are involved.
 */
char *selection_weighted_sql(const struct selection *selection, unsigned columns) ALLOCATES;

/* Where a query finds what the filters ask about. A NULL leaves those filters out. */
struct filter_columns {
	const char *row;  /* the alias of a row that has recording_id */
	const char *task; /* the alias of a row that has pid, tid and comm */
	const char *cpu;  /* an expression */
	const char *ts;	  /* an expression */
};

/* "AND ..." lines for a WHERE clause, or "". */
char *selection_conditions_sql(const struct selection *selection,
			       const struct filter_columns *columns) ALLOCATES;
/* The same, with every filter, for a row `s` of the sample view. */
char *selection_sample_conditions_sql(const struct selection *selection) ALLOCATES;
/* Expressions for the `ts` that a bound stands for, and the first `ts`, in the row's recording. */
char *selection_bound_sql(const struct selection *selection, const struct time_bound *bound,
			  const char *row) ALLOCATES;
char *selection_start_sql(const struct selection *selection, const char *row) ALLOCATES;

/*
 * The errors that `check` found which spoil the figures of the chosen event, or of any event if
 * none is chosen. Columns: the check's id, its message, and the recording's id.
 */
sqlite3_stmt *selection_spoilers(const struct selection *selection, struct error *err);
/* The ids of the checks that only warn, but of weight that is missing from the figures. */
bool selection_list_caveats(const struct selection *selection, struct text *list,
			    struct error *err);
