#include "cli/options/filters.h"

#include "analyze/select/similar_names.h"
#include "cli/output/message.h"
#include "formats/db/statement.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

enum {
	MOST_WARNINGS = 5,
	NS_PER_SECOND = 1000000000,
};

const struct option_spec filter_options[] = {
	{ "recording", 0, "WHICH", "only this recording: an id, a file name or a label KEY=VALUE" },
	{ "comm", 0, "NAME", "only threads of this name; may be repeated" },
	{ "pid", 0, "LIST", "only these processes, such as 17,20" },
	{ "tid", 0, "LIST", "only these threads" },
	{ "cpu", 0, "LIST", "only these CPUs, such as 0,4-7" },
	{ "from", 0, "TIME", "only from this long after the start, such as 1.5s or 200ms" },
	{ "until", 0, "TIME", "only before this; @SECONDS is a time on the recording's clock" },
	{ 0 },
};

const struct option_spec window_to_options[] = {
	{ "to", 0, "TIME", "the same as --until" },
	{ 0 },
};

const struct option_spec event_options[] = {
	{ "event", 'e', "EVENT", "weigh by this event (default: the first that was sampled)" },
	{ 0 },
};

static bool take_number(const char **at, int64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoll(*at, &end, 10);
	const bool is_number = end > *at && !errno;

	*at = end + strspn(end, " ");
	return is_number;
}

static bool take_ranges(const char *at, number_ranges *ranges)
{
	do {
		struct number_range range;

		if (!take_number(&at, &range.first))
			return false;
		range.last = range.first;
		if (*at == '-' &&
		    (at++, !take_number(&at, &range.last) || range.last < range.first))
			return false;
		vec_push(ranges, range);
	} while (*at++ == ',');
	return at[-1] == '\0';
}

static bool parse_ranges(const struct args *args, const char *name, number_ranges *ranges,
			 struct error *err)
{
	for (const struct given_option *use = NULL; (use = args_next(args, name, use));)
		if (!take_ranges(use->value, ranges))
			return fail(err, "--%s takes numbers such as 3 or 1,4-7, not '%s'", name,
				    use->value);
	return true;
}

/* 0 for no known unit. */
static int64_t ns_per_unit(const char *unit)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = {
		{ "", NS_PER_SECOND },
		{ "s", NS_PER_SECOND },
		{ "ms", 1000000 },
		{ "us", 1000 },
		{ "µs", 1000 },
		{ "ns", 1 },
		{ "min", 60LL * NS_PER_SECOND },
	};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (strcasecmp(unit + strspn(unit, " "), units[i].name) == 0)
			return units[i].ns;
	return 0;
}

/* In integers, as a double would lose the last digits of a timestamp. */
static bool take_duration(const char *text, int64_t *ns)
{
	const size_t length = strspn(text, "0123456789.");
	const int64_t unit = ns_per_unit(text + length);
	const char *at = text;

	for (*ns = 0; isdigit((uint8_t)*at); at++)
		if (__builtin_mul_overflow(*ns, 10, ns) ||
		    __builtin_add_overflow(*ns, (*at - '0') * unit, ns))
			return false;
	at += *at == '.';
	for (int64_t place = unit / 10; isdigit((uint8_t)*at); at++, place /= 10)
		if (__builtin_add_overflow(*ns, (*at - '0') * place, ns))
			return false;
	return unit && at == text + length && strcspn(text, "0123456789") < length;
}

static bool refuse_duration(const char *name, const char *text, struct error *err)
{
	return fail(err, "--%s takes a time such as 1.5s, 200ms, 50us or 900ns, not '%s'", name,
		    text);
}

bool args_duration(const struct args *args, const char *name, int64_t *ns, struct error *err)
{
	const char *text = args_text(args, name);

	return !text || take_duration(text, ns) || refuse_duration(name, text, err);
}

static bool parse_bound(const struct args *args, const char *name, struct time_bound *bound,
			struct error *err)
{
	const char *text = args_text(args, name);

	if (!text)
		return true;
	bound->is_given = true;
	bound->is_absolute = text[0] == '@';
	return take_duration(text + bound->is_absolute, &bound->ns) ||
	       refuse_duration(name, text, err);
}

bool filters_parse(const struct args *args, struct filters *filters, struct error *err)
{
	const struct time_bound *from = &filters->from, *to = &filters->to;
	const struct given_option *given_to = args_next(args, "to", NULL);
	const char *end_name = given_to && given_to->spec == window_to_options ? "to" : "until";

	*filters = (struct filters){
		.recording = args_text(args, "recording"),
		.event = args_text(args, "event"),
	};
	for (const struct given_option *use = NULL; (use = args_next(args, "comm", use));)
		vec_push(&filters->comms, use->value);
	if (!parse_ranges(args, "pid", &filters->pids, err) ||
	    !parse_ranges(args, "tid", &filters->tids, err) ||
	    !parse_ranges(args, "cpu", &filters->cpus, err) ||
	    !parse_bound(args, "from", &filters->from, err) ||
	    !parse_bound(args, end_name, &filters->to, err))
		return false;
	if (from->is_given && to->is_given && from->is_absolute == to->is_absolute &&
	    to->ns <= from->ns)
		return fail(err, "--%s must be later than --from", end_name);
	return true;
}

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

static bool say_caveats(const struct selection *selection, const char *source, struct error *err)
{
	AUTO(text_free) struct text checks = { 0 };

	if (!selection_list_caveats(selection, &checks, err))
		return false;
	if (checks.length)
		say_note("not everything was counted (%s); see 'pconv check %s'", checks.chars,
			 source);
	return true;
}

bool say_what_spoils(const struct selection *selection, const char *source, struct error *err)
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
	if (filters_pick_tasks(filters) || filters_pick_cpus_or_times(filters))
		say_note("%s: nothing passes the filters%s", source, text_chars(&hint));
}
