#include "cli/reports/notes.h"

#include "analyze/select/similar_names.h"
#include "cli/output/message.h"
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

	if (event && !selection->filters->event)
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

static bool say_caveats(struct selection *selection, const char *source, struct error *err)
{
	AUTO(text_free) struct text checks = { 0 };

	if (!selection_list_caveats(selection, &checks, err))
		return false;
	if (checks.length)
		say_note("not everything was counted (%s); see 'pconv check %s'", checks.chars,
			 source);
	return true;
}

bool say_what_spoils(struct selection *selection, const char *source, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *errors = selection_spoilers(selection, err);
	size_t count = 0;

	if (!errors)
		return fail_in(err, "%s", source);
	while (db_next_row(errors)) {
		AUTO_FREE char *place =
			selection->recording_count > 1
				? xasprintf("%s, recording %s", source, db_column_text(errors, 2))
				: xstrdup(source);

		if (count++ < MOST_WARNINGS)
			say_warning("%s: %s: %s", place, db_column_text(errors, 0),
				    db_column_text(errors, 1));
	}
	if (count && selection->is_without_gaps)
		say_note(
			"these figures leave out whatever a throttle or a loss spoiled, so only an "
			"error of another cause touches them; see 'pconv check %s'",
			source);
	else if (count)
		say_note("%zu %s these figures; see 'pconv check %s'", count,
			 count > 1 ? "errors can spoil" : "error can spoil", source);
	return (db_ended_well(errors, err) && (count || say_caveats(selection, source, err))) ||
	       fail_in(err, "%s", source);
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
	if (selection_is_filtered(selection))
		say_note("%s: nothing passes the filters%s", source, text_chars(&hint));
}
