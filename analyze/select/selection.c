#include "analyze/select/selection.h"

#include "analyze/select/kept_stacks.h"
#include "analyze/select/similar_names.h"
#include "analyze/select/stack_set.h"
#include "analyze/select/weights.h"
#include "base/embed.h"
#include "base/table.h"
#include "formats/db/statement.h"

#include <strings.h>

EMBED(selection_recordings_sql, "analyze/select/recordings.sql");
EMBED(selection_events_sql, "analyze/select/events.sql");
EMBED(selection_spoilers_sql, "analyze/select/spoilers.sql");

enum {
	MOST_LISTED = 12,
};

enum event_column {
	EVENT_ID,
	EVENT_RECORDING_ID,
	EVENT_LEADER_ID,
	EVENT_TWIN,
	EVENT_NAME,
	EVENT_LABEL,
	EVENT_IS_NS,
	EVENT_HAS_PLAIN_SAMPLES,
	EVENT_HAS_READINGS,
};

static bool refuse_recording(const struct selection *selection, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *all =
		db_prepare(selection->db, "SELECT id || ' (' || path || ')' FROM recording", err);
	AUTO(text_free) struct text list = { 0 };

	for (size_t i = 0; all && i <= MOST_LISTED && db_next_row(all); i++)
		text_add_item(&list, i < MOST_LISTED ? db_column_text(all, 0) : "...");
	if (!list.length)
		return fail(err, "the database holds no recording");
	return fail(err, "no recording matches '%s'; the recordings are %s",
		    selection->filters->recording, list.chars);
}

static bool find_recordings(struct selection *selection, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *ids = db_prepare(selection->db, selection_recordings_sql, err);

	if (!ids)
		return false;
	sqlite3_bind_text(ids, 1, selection->filters->recording, -1, SQLITE_STATIC);
	for (; db_next_row(ids); selection->recording_count++)
		sql_list_add(&selection->recording_ids, sqlite3_column_int64(ids, 0));
	return db_ended_well(ids, err) &&
	       (selection->recording_count || refuse_recording(selection, err));
}

static struct known_event event_of_row(sqlite3_stmt *row)
{
	return (struct known_event){
		.id = sqlite3_column_int64(row, EVENT_ID),
		.recording_id = sqlite3_column_int64(row, EVENT_RECORDING_ID),
		.leader_id = sqlite3_column_int64(row, EVENT_LEADER_ID),
		.twin = sqlite3_column_int64(row, EVENT_TWIN),
		.name = xstrdup(db_column_text(row, EVENT_NAME)),
		.label = xstrdup(db_column_text(row, EVENT_LABEL)),
		.is_ns = sqlite3_column_int(row, EVENT_IS_NS),
		.has_plain_samples = sqlite3_column_int(row, EVENT_HAS_PLAIN_SAMPLES),
		.has_readings = sqlite3_column_int(row, EVENT_HAS_READINGS),
	};
}

static bool find_events(struct selection *selection, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(selection, selection_events_sql, err);

	if (!rows)
		return false;
	while (db_next_row(rows))
		vec_push(&selection->events, event_of_row(rows));
	return db_ended_well(rows, err);
}

/* A window on samples that have no time would quietly hold nothing. */
static bool check_window(const struct selection *selection, struct error *err)
{
	const struct filters *filters = selection->filters;

	return !(filters->from.is_given || filters->to.is_given) ||
	       selection_has_times(selection, err);
}

bool selection_is_filtered(const struct selection *selection)
{
	AUTO(conditions_free) condition_list conditions = { 0 };

	conditions_list(&conditions, selection);
	vec_each(condition, &conditions)
		if (condition->is_user_filter)
			return true;
	return false;
}

bool selection_has_row(const struct selection *selection, const char *view, const char *condition)
{
	AUTO_FREE char *sql = xasprintf("SELECT 1 FROM %s WHERE recording_id IN (%s) AND (%s)",
					view, selection->recording_ids.chars, condition);
	int64_t has_row = 0;
	struct error ignored;

	return db_integer(selection->db, sql, &has_row, &ignored) && has_row;
}

bool selection_has_times(const struct selection *selection, struct error *err)
{
	AUTO_FREE char *sql = xasprintf("SELECT count(*) > 0 AND count(first_ts) = 0 FROM "
					"sample_summary WHERE recording_id IN (%s)",
					selection->recording_ids.chars);
	int64_t is_timeless = 0;

	return db_integer(selection->db, sql, &is_timeless, err) &&
	       (!is_timeless || fail(err, "the samples have no timestamps; record with -T"));
}

bool selection_open(struct selection *selection, sqlite3 *db, const struct filters *filters,
		    struct error *err)
{
	*selection = (struct selection){ .db = db, .filters = filters };
	return find_recordings(selection, err) && filters_set_parameters(selection, err) &&
	       find_events(selection, err) && check_window(selection, err);
}

static void free_stacks(struct selection *selection)
{
	if (selection->stacks)
		stack_set_free(selection->stacks);
	free(selection->stacks);
	selection->stacks = NULL;
}

struct stack_set *selection_stacks(struct selection *selection, struct error *err)
{
	if (!selection->stacks) {
		selection->stacks = xcalloc(1, sizeof(*selection->stacks));
		if (!stack_set_open(selection->stacks, selection, FRAMES_BY_FUNCTION, err))
			free_stacks(selection);
	}
	return selection->stacks;
}

void selection_free(struct selection *selection)
{
	kept_stacks_free(selection);
	free_stacks(selection);
	vec_each(event, &selection->events) {
		free(event->name);
		free(event->label);
	}
	vec_free(&selection->events);
	text_free(&selection->recording_ids);
	text_free(&selection->event_ids);
	text_free(&selection->filtered_columns);
	parameters_free(&selection->parameters);
	vec_each(view, &selection->views)
		free(view->name);
	vec_free(&selection->views);
}

/* Ways in which a word can stand for a name, the strictest first. */
static bool is_name(const char *word, const char *name)
{
	return strcmp(word, name) == 0;
}

static bool is_name_in_any_case(const char *word, const char *name)
{
	return strcasecmp(word, name) == 0;
}

static bool is_part_of_name(const char *word, const char *name)
{
	static const char separators[] = "/:,"; /* strchr() finds the NUL too */

	for (const char *at = name; *word && (at = strcasestr(at, word)); at++)
		if ((at == name || strchr(separators, at[-1])) &&
		    strchr(separators, at[strlen(word)]))
			return true;
	return false;
}

void selection_list_events(const struct selection *selection, struct text *list,
			   bool (*is_listed)(const struct known_event *event, const void *context),
			   const void *context)
{
	AUTO(table_free) struct table seen = { 0 };

	vec_each(event, &selection->events) {
		const struct key key = key_of_text(event->label, 0);

		if (seen.count > MOST_LISTED || table_get(&seen, key) ||
		    (is_listed && !is_listed(event, context)))
			continue;
		text_add_item(list, seen.count < MOST_LISTED ? event->label : "...");
		table_put(&seen, key, 1);
	}
}

static bool could_be_meant(const struct known_event *event, const void *word)
{
	return is_part_of_name(word, event->name);
}

static bool refuse_ambiguous(const struct selection *selection, const char *word, struct error *err)
{
	AUTO(text_free) struct text list = { 0 };

	selection_list_events(selection, &list, could_be_meant, word);
	return fail(err, "'%s' could be any of %s; name one of them", word, text_chars(&list));
}

static bool refuse_unknown(const struct selection *selection, const char *word, struct error *err)
{
	AUTO_FREE char *names =
		xasprintf("SELECT DISTINCT name FROM event WHERE recording_id IN (%s)",
			  selection->recording_ids.chars);
	AUTO(text_free) struct text list = { 0 };
	AUTO(text_free) struct text hint = { 0 };

	selection_list_events(selection, &list, NULL, NULL);
	near_names_add(&hint, selection->db, names, word);
	return fail(err, "no event '%s' among %s%s", word, list.length ? list.chars : "none",
		    text_chars(&hint));
}

/* Leaves `*name` NULL if there is none. */
static bool find_name(const struct selection *selection, const char *word, const char **name,
		      struct error *err)
{
	static bool (*const ways[])(const char *, const char *) = { is_name, is_name_in_any_case,
								    is_part_of_name };

	*name = NULL;
	for (size_t i = 0; i < COUNT_OF(ways) && !*name; i++) {
		vec_each(event, &selection->events) {
			if (!ways[i](word, event->name))
				continue;
			if (*name && !is_name(*name, event->name))
				return refuse_ambiguous(selection, word, err);
			*name = event->name;
		}
	}
	return true;
}

bool event_matches(const struct known_event *event, const struct event_match *match)
{
	return is_name(match->name, event->name) && (!match->twin || match->twin == event->twin);
}

bool selection_match_event(const struct selection *selection, const char *word,
			   struct event_match *match, struct error *err)
{
	const char *mark = strrchr(word, '#');

	*match = (struct event_match){ 0 };
	if (!find_name(selection, word, &match->name, err))
		return false;
	if (!match->name && mark) {
		AUTO_FREE char *name = xstrndup(word, (size_t)(mark - word));
		char *end;

		match->twin = strtoll(mark + 1, &end, 10);
		if (match->twin > 0 && !*end && !find_name(selection, name, &match->name, err))
			return false;
	}
	vec_each(event, &selection->events)
		if (match->name && event_matches(event, match))
			return true;
	return refuse_unknown(selection, word, err);
}

static bool match_default_event(const struct selection *selection, struct event_match *match,
				struct error *err)
{
	if (!selection->events.count)
		return fail(err, "the recording has no events");
	*match = (struct event_match){ .name = selection->events.items[0].name };
	vec_each(event, &selection->events) {
		if (event_has_weight(event)) {
			match->name = event->name;
			break;
		}
	}
	return true;
}

void selection_forget_events(struct selection *selection)
{
	selection->event = NULL;
	selection->event_count = 0;
	selection->has_plain_samples = selection->has_readings = false;
	text_clear(&selection->event_ids);
	parameters_set_text(&selection->parameters, ":unit", NULL);
}

void selection_add_event(struct selection *selection, const struct known_event *event)
{
	if (!selection->event_count++)
		selection->event = event;
	sql_list_add(&selection->event_ids, event->id);
	parameters_set_text(&selection->parameters, ":unit",
			    selection->event->is_ns ? "ns" : "events");
	selection->has_plain_samples |= event->has_plain_samples;
	selection->has_readings |= event->has_readings;
}

static bool choose_named_event(struct selection *selection, const char *word, struct error *err)
{
	const struct known_event *best = NULL;
	struct event_match match;

	if (!(word ? selection_match_event(selection, word, &match, err)
		   : match_default_event(selection, &match, err)))
		return false;
	selection_forget_events(selection);
	/* Twins count the same work, so each recording gives just one: the first with weight. */
	vec_each(event, &selection->events) {
		if (!event_matches(event, &match))
			continue;
		const bool is_next_recording = best && best->recording_id != event->recording_id;

		if (is_next_recording)
			selection_add_event(selection, best);
		if (!best || is_next_recording ||
		    (!event_has_weight(best) && event_has_weight(event)))
			best = event;
	}
	if (best)
		selection_add_event(selection, best);
	return true;
}

bool selection_choose_event(struct selection *selection, const char *word, struct error *err)
{
	const struct filters *filters = selection->filters;
	const struct known_event *on_cpu = filters->weight ? selection_cpu_event(selection) : NULL;
	const char *fallback = on_cpu ? on_cpu->label : NULL;

	if (!selection_weighs_waits(selection))
		return choose_named_event(selection, word ?: fallback, err);
	word = filters->weight == WEIGHT_WALL ? filters->event ?: fallback : NULL;
	selection_forget_events(selection);
	if (!selection_require_waits(selection, false, err) ||
	    (word && !choose_named_event(selection, word, err)))
		return false;
	selection_stand_in_for_event(selection);
	return true;
}

sqlite3_stmt *selection_spoilers(struct selection *selection, struct error *err)
{
	const struct filters *filters = selection->filters;
	const enum code_shown code = filters->focus.length || filters->ignore.length
					     ? SHOWS_STACKS
					     : selection->code_shown;
	sqlite3_stmt *rows = selection_prepare(selection, selection_spoilers_sql, err);

	if (rows) {
		sqlite3_bind_int(rows, 1, code == SHOWS_STACKS);
		sqlite3_bind_int(rows, 2, code != SHOWS_NO_CODE);
	}
	return rows;
}
