#include "analyze/select/filters.h"

#include "analyze/select/selection.h"
#include "formats/db/statement.h"

#include <inttypes.h>

enum {
	LONGEST_COMM = 15, /* the kernel cuts a command's name there */
};

void filters_free(struct filters *filters)
{
	vec_free(&filters->comms);
	vec_free(&filters->pids);
	vec_free(&filters->tids);
	vec_free(&filters->cpus);
}

void conditions_free(condition_list *list)
{
	vec_each(condition, list)
		free(condition->sql);
	vec_free(list);
}

static void add_comms(condition_list *list, const struct filters *filters)
{
	AUTO(text_free) struct text names = { 0 };

	vec_each(comm, &filters->comms) {
		AUTO(text_free) struct text cut = { 0 };

		sql_list_add_text(&names, *comm);
		if (strlen(*comm) > LONGEST_COMM) {
			text_add_escaped(&cut, *comm, LONGEST_COMM);
			sql_list_add_text(&names, cut.chars);
		}
	}
	if (names.length)
		vec_push(list, { "comm", xasprintf("comm IN (%s)", names.chars), true });
}

static void add_ranges(condition_list *list, const char *column, const number_ranges *ranges)
{
	AUTO(text_free) struct text singles = { 0 };
	AUTO(text_free) struct text sql = { 0 };

	vec_each(range, ranges) {
		if (range->first == range->last)
			sql_list_add(&singles, range->first);
		else
			text_printf(&sql, " OR %s BETWEEN %" PRId64 " AND %" PRId64, column,
				    range->first, range->last);
	}
	if (singles.length)
		text_printf(&sql, " OR %s IN (%s)", column, singles.chars);
	if (sql.length)
		vec_push(list, { column, xasprintf("(%s)", sql.chars + strlen(" OR ")), true });
}

static char *bound_sql(const struct selection *selection, const struct time_bound *bound)
{
	/* With a constant id, SQLite looks it up once and not for every row. */
	const char *id =
		selection->recording_count == 1 ? selection->recording_ids.chars : "recording_id";

	if (bound->is_absolute)
		return xasprintf("%" PRId64, bound->ns);
	return xasprintf("(SELECT first_ts FROM recording WHERE id = %s) + %" PRId64, id,
			 bound->ns);
}

/* A row with a start and an end passes if it overlaps the window. */
static void add_window(condition_list *list, const struct selection *selection)
{
	AUTO_FREE char *from = bound_sql(selection, &selection->filters->from);
	AUTO_FREE char *to = bound_sql(selection, &selection->filters->to);

	if (selection->filters->from.is_given) {
		vec_push(list, { "ts", xasprintf("ts >= %s", from), true });
		vec_push(list,
			 { "end_ts", xasprintf("coalesce(end_ts > %s, start_ts IS NOT NULL)", from),
			   false });
	}
	if (selection->filters->to.is_given) {
		vec_push(list, { "ts", xasprintf("ts < %s", to), true });
		vec_push(list, { "start_ts", xasprintf("start_ts < %s", to), false });
	}
}

/* The cheapest tests come first. */
void conditions_list(condition_list *list, const struct selection *selection)
{
	const struct filters *filters = selection->filters;

	vec_push(list,
		 { "recording_id",
		   xasprintf("recording_id IN (%s)", selection->recording_ids.chars), false });
	if (selection->event)
		vec_push(list,
			 { "event_id", xasprintf("event_id IN (%s)", selection->event_ids.chars),
			   false });
	add_window(list, selection);
	add_ranges(list, "cpu", &filters->cpus);
	add_ranges(list, "pid", &filters->pids);
	add_ranges(list, "tid", &filters->tids);
	add_comms(list, filters);
}
