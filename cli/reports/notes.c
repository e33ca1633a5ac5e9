#include "cli/reports/notes.h"

#include "analyze/select/similar_names.h"
#include "cli/output/message.h"
#include "cli/reports/wait_notes.h"
#include "formats/db/statement.h"

enum {
	MOST_WARNINGS = 5,
};

static bool is_another_choice(const struct known_event *event, const void *chosen_label)
{
	return event_has_weight(event) && strcmp(event->label, chosen_label) != 0;
}

void say_what_filters_miss(const struct selection *selection, const char *source)
{
	const struct filters *filters = selection->filters;
	AUTO_FREE char *samples =
		selection->event
			? xasprintf(
				  "(SELECT * FROM sample_summary WHERE event_id IN (SELECT id FROM "
				  "event WHERE leader_id IN (SELECT leader_id FROM event WHERE id "
				  "IN (%s))))",
				  selection->event_ids.chars)
			: xstrdup("sample_summary");

	if (filters->cpus.count && selection_has_row(selection, samples, "cpu IS NULL"))
		say_warning("%s: --cpu leaves out samples whose CPU is unknown; record with "
			    "--sample-cpu",
			    source);
	if ((filters->focus.length || filters->ignore.length) &&
	    !selection_has_row(selection, "call_profile", "true"))
		say_note("%s: without call stacks, --focus and --ignore see only the function that "
			 "was running; record with -g",
			 source);
	if ((filters->from.is_given || filters->to.is_given) &&
	    selection_has_row(selection, samples, "first_ts IS NULL"))
		say_warning("%s: the window leaves out samples without timestamps; record with -T",
			    source);
}

void say_what_is_selected(const struct selection *selection, const char *source)
{
	const size_t recordings = selection->recording_count;
	const struct known_event *event = selection->event;
	AUTO(text_free) struct text others = { 0 };

	if (event && !selection->filters->event && !selection->filters->weight)
		selection_list_events(selection, &others, is_another_choice, event->label);
	if (event && others.length)
		say_note("%s: showing %s; --event can also take %s", source, event->label,
			 others.chars);
	if (event && selection->event_count < recordings)
		say_note("%s: only %zu of %zu recordings counted %s; --recording picks one", source,
			 selection->event_count, recordings, event->label);
	else if (recordings > 1)
		say_note("%s: adding up %zu recordings; --recording picks one", source, recordings);
}

static bool has_older_names(const struct selection *selection)
{
	return selection_has_row(selection, "absent_fact",
				 "fact = 'function_symbol' AND "
				 "recording_id IN (SELECT recording_id FROM function)");
}

static bool has_newer_names(const struct selection *selection)
{
	return selection_has_row(selection, "function_symbol", "true");
}

void say_if_named_differently(const struct selection *a, const struct selection *b)
{
	if (a->code_shown != SHOWS_NO_CODE && ((has_older_names(a) && has_newer_names(b)) ||
					       (has_older_names(b) && has_newer_names(a))))
		say_warning("an older pconv converted some of these recordings and named functions "
			    "differently, so one function may show as two; convert them again, "
			    "into a new database");
}

bool say_what_spoils(struct selection *selection, const char *source, struct error *err)
{
	if (selection->shows_waits && !say_what_waits_lack(selection, source, err))
		return fail_in(err, "%s", source);
	const char *idle_filter = selection_idle_filter(selection);
	AUTO_FINALIZE sqlite3_stmt *rows = selection_spoilers(selection, err);
	size_t count = 0, errors = 0;

	if (!rows)
		return fail_in(err, "%s", source);
	if (idle_filter)
		say_warning("%s does not apply to these figures, and narrows nothing", idle_filter);
	say_if_named_differently(selection, selection);
	while (db_next_row(rows)) {
		const bool is_error = sqlite3_column_int(rows, SPOILER_IS_ERROR);
		AUTO_FREE char *place =
			selection->recording_count > 1
				? xasprintf("%s, recording %s", source,
					    db_column_text(rows, SPOILER_RECORDING_ID))
				: xstrdup(source);

		errors += is_error;
		if (count++ < MOST_WARNINGS)
			(is_error ? say_warning : say_note)("%s: %s: %s", place,
							    db_column_text(rows, SPOILER_CHECK),
							    db_column_text(rows, SPOILER_MESSAGE));
	}
	if (errors && selection->is_without_gaps)
		say_note(
			"these figures leave out whatever a throttle or a loss spoiled, so only an "
			"error of another cause touches them; see 'pconv check %s'",
			source);
	else if (errors)
		say_note("%zu %s these figures; see 'pconv check %s'", errors,
			 errors > 1 ? "errors can spoil" : "error can spoil", source);
	else if (count)
		say_note("%zu %s these figures; see 'pconv check %s'", count,
			 count > 1 ? "warnings touch" : "warning touches", source);
	return db_ended_well(rows, err) || fail_in(err, "%s", source);
}

/* A time from a log is easily in another zone than the user's. */
static void add_wall_span(struct text *hint, const struct selection *selection)
{
	AUTO_FREE char *sql = xasprintf(
		"SELECT strftime('%%Y-%%m-%%d %%H:%%M:%%f', min(first_ts + wall_offset_ns) / 1e9, "
		"'unixepoch'), strftime('%%H:%%M:%%f', max(last_ts + wall_offset_ns) / 1e9, "
		"'unixepoch') FROM recording WHERE id IN (%s)",
		selection->recording_ids.chars);
	struct error ignored;
	AUTO_FINALIZE sqlite3_stmt *row = db_prepare(selection->db, sql, &ignored);

	if (row && db_next_row(row))
		text_printf(hint, "; it was recorded from %s to %s UTC", db_column_text(row, 0),
			    db_column_text(row, 1));
}

void say_why_nothing_is_selected(const struct selection *selection, const char *source)
{
	const struct filters *filters = selection->filters;
	AUTO(text_free) struct text hint = { 0 };

	if (selection->event && !event_has_weight(selection->event)) {
		say_note("%s: %s has no samples", source, selection->event->label);
		return;
	}
	if (filters->comms.count) {
		AUTO_FREE char *names =
			db_format("SELECT DISTINCT name FROM thread WHERE name <> %Q",
				  filters->comms.items[0]);

		near_names_add(&hint, selection->db, names, filters->comms.items[0]);
	}
	if (filters->dsos.count) {
		AUTO_FREE char *names =
			db_format("SELECT DISTINCT dso FROM function WHERE dso <> %Q",
				  filters->dsos.items[0]);

		near_names_add(&hint, selection->db, names, filters->dsos.items[0]);
	}
	if (filters->from.wall_time || filters->to.wall_time)
		add_wall_span(&hint, selection);
	if (selection_is_filtered(selection))
		say_note("%s: nothing passes the filters%s", source, text_chars(&hint));
}
