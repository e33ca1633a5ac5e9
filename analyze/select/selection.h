/* Which recordings, event and samples a report or an export is about, and the SQL for them. */
#pragma once

#include "analyze/select/filters.h"
#include "analyze/select/parameters.h"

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

struct selection_view {
	char *name; /* without "selected_" */
	bool is_summed;
};

/* How much of the code a report's figures rest on. It decides which findings touch them. */
enum code_shown {
	SHOWS_STACKS,
	SHOWS_FUNCTIONS, /* only the one that was running */
	SHOWS_NO_CODE,
};

struct selection {
	sqlite3 *db;
	const struct filters *filters;
	struct parameters parameters; /* :unit, the window, and whatever a report sets */

	int64_t from_ns, to_ns; /* of the filters' window, each on the clock that its bound names */

	struct text recording_ids; /* "1, 2" */
	size_t recording_count;
	VEC(struct known_event) events; /* all events of those recordings, in order */

	/* From selection_choose_event(): at most one event in each recording. */
	const struct known_event *event; /* the first */
	struct text event_ids;
	size_t event_count;
	bool has_plain_samples, has_readings;
	bool is_without_gaps; /* the report leaves out what spans a throttle or a loss */
	enum code_shown code_shown;
	struct known_event wait_event; /* what `event` points to under --weight off-cpu or wall */
	size_t recordings_with_waits;  /* set by selection_require_waits() */
	bool shows_waits;

	/* For views.c: the views that exist, and what they were made for. */
	VEC(struct selection_view) views;
	size_t parameters_in_views;
	bool has_script_views;
	struct text *script;
	struct text filtered_columns; /* each between blanks */
	struct stack_set *stacks;
	struct kept_stacks *kept_stacks;
};

/* Finds the recordings. Both arguments outlive the selection. Free it even after a failure. */
bool selection_open(struct selection *selection, sqlite3 *db, const struct filters *filters,
		    struct error *err);
void selection_free(struct selection *selection);

/*
 * One statement with its parameters bound, or NULL. Makes each view selected_NAME that the text
 * names. That stops any statement midway through its rows, so prepare first and step afterwards.
 */
sqlite3_stmt *selection_prepare(struct selection *selection, const char *sql, struct error *err);
/* The same, and adds to `script`, unless that is NULL, what makes those views in the shell. */
sqlite3_stmt *selection_prepare_for_shell(struct selection *selection, const char *sql,
					  struct text *script, struct error *err);
/* Adds what removes them there. */
void selection_add_drops(const struct selection *selection, struct text *script);

/* Stacks by function, read once for the filters and the sums. The selection keeps them. Or NULL. */
struct stack_set *selection_stacks(struct selection *selection, struct error *err);

/* Whether any filter but those for recordings and events is in use. */
bool selection_is_filtered(const struct selection *selection);
/* A filter, such as "--mode", that none of the queries so far could heed; or NULL. */
const char *selection_idle_filter(const struct selection *selection);
/* Whether a public view has such a row for the recordings, filters aside. False on an error. */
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
 * --weight off-cpu or wall overrides the word, and gives an event of that name.
 */
bool selection_choose_event(struct selection *selection, const char *word, struct error *err);

/* For a caller that chooses among `events` by its own rule. */
void selection_forget_events(struct selection *selection);
void selection_add_event(struct selection *selection, const struct known_event *event);

/* What a word stands for: every event of that name, or just one twin if `twin` is not 0. */
struct event_match {
	const char *name;
	int64_t twin;
};

bool selection_match_event(const struct selection *selection, const char *word,
			   struct event_match *match, struct error *err);
bool event_matches(const struct known_event *event, const struct event_match *match);

enum spoiler_column {
	SPOILER_CHECK,
	SPOILER_MESSAGE,
	SPOILER_RECORDING_ID,
	SPOILER_IS_ERROR,
};

/*
 * The errors, and then the warnings, of `check` that touch the figures of the chosen event, or of
 * any event if none is chosen.
 */
sqlite3_stmt *selection_spoilers(struct selection *selection, struct error *err);
