#include "analyze/reports/ratio.h"

#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(ratio_sql, "analyze/reports/ratio.sql");

struct sides {
	struct event_match numerator, denominator;
};

/* Names such as cpu_core/cycles/ hold slashes too, so each one is tried as the divide. */
static bool split(const struct selection *selection, const char *words, struct sides *sides,
		  struct error *err)
{
	struct error later;
	bool has_reason = false;

	error_set(err, "'%s' is not EVENT/EVENT, such as instructions/cycles", words);
	for (const char *slash = words; (slash = strchr(slash, '/')); slash++) {
		AUTO_FREE char *left = xstrndup(words, (size_t)(slash - words));

		if (!*left || !slash[1])
			continue;
		if (!selection_match_event(selection, left, &sides->numerator,
					   has_reason ? &later : err))
			has_reason = true;
		else if (selection_match_event(selection, slash + 1, &sides->denominator, err))
			return true;
	}
	return false;
}

/* A twin goes before the denominator itself, so that cycles/cycles compares the two. */
static const struct known_event *find_partner(const struct selection *selection,
					      const struct known_event *denominator,
					      const struct event_match *numerator)
{
	vec_each(event, &selection->events)
		if (event->leader_id == denominator->leader_id && event != denominator &&
		    event->has_readings && event_matches(event, numerator))
			return event;
	return event_matches(denominator, numerator) ? denominator : NULL;
}

static bool count_intervals(struct event_ratio *ratio, const struct selection *selection,
			    struct error *err)
{
	AUTO_FREE char *sql =
		xasprintf("SELECT sum(readings), sum(readings * (spans_throttle OR spans_loss)) "
			  "FROM reading_summary WHERE event_id IN (%s)",
			  selection->event_ids.chars);
	AUTO_FINALIZE sqlite3_stmt *row = db_prepare(selection->db, sql, err);

	if (!row)
		return false;
	if (db_next_row(row)) {
		ratio->intervals = sqlite3_column_int64(row, 0);
		ratio->left_out = sqlite3_column_int64(row, 1);
	}
	return db_ended_well(row, err);
}

bool event_ratio_find(struct event_ratio *ratio, struct selection *selection, const char *words,
		      struct error *err)
{
	const struct known_event *last = NULL;
	AUTO(text_free) struct text numerator_ids = { 0 };
	struct sides sides;

	if (!split(selection, words, &sides, err))
		return false;
	vec_each(event, &selection->events) {
		if ((last && last->recording_id == event->recording_id) || !event->has_readings ||
		    !event_matches(event, &sides.denominator))
			continue;
		const struct known_event *partner =
			find_partner(selection, event, &sides.numerator);

		if (!partner)
			continue;
		if (!last)
			*ratio = (struct event_ratio){ .numerator = partner, .denominator = event };
		sql_list_add(&numerator_ids, partner->id);
		selection_add_event(selection, event);
		last = event;
	}
	AUTO_FREE char *numerators = xasprintf("[%s]", text_chars(&numerator_ids));

	parameters_set_text(&selection->parameters, ":numerators", numerators);
	if (last)
		return count_intervals(ratio, selection, err);
	return fail(err,
		    "no sample read %s and %s together; record them as a group: -e '{%s,%s}:S'",
		    sides.numerator.name, sides.denominator.name, sides.denominator.name,
		    sides.numerator.name);
}
