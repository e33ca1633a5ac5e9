#include "analyze/select/filters.h"

#include "analyze/select/selection.h"
#include "analyze/select/wall_time.h"
#include "analyze/sql/regexp.h"
#include "formats/db/statement.h"

#include <inttypes.h>

enum {
	LONGEST_COMM = 15, /* the kernel cuts a command's name there */
};

void filters_free(struct filters *filters)
{
	vec_free(&filters->comms);
	vec_free(&filters->dsos);
	text_free(&filters->focus);
	text_free(&filters->ignore);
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
		vec_push(list, { "comm", xasprintf("comm IN (%s)", names.chars),
				 .is_user_filter = true });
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
		vec_push(list, { column, xasprintf("(%s)", sql.chars + strlen(" OR ")),
				 .is_user_filter = true });
}

static void add_code(condition_list *list, const struct selection *selection)
{
	const struct filters *filters = selection->filters;
	const char *is_kept =
		selection->script ? "stack_id IN selected_kept_stack" : "is_kept_stack(stack_id)";
	AUTO(text_free) struct text names = { 0 };

	vec_each(dso, &filters->dsos)
		sql_list_add_text(&names, *dso);
	if (names.length)
		vec_push(list,
			 { "stack_id",
			   xasprintf(
				   "(SELECT function_id FROM stack WHERE id = stack_id) IN (\n"
				   "    SELECT f.id FROM function f JOIN dso d ON d.id = f.dso_id\n"
				   "    WHERE d.name IN (%1$s) OR d.path IN (%1$s))",
				   names.chars),
			   .is_user_filter = true, "--in-dso" });
	if (filters->focus.length)
		vec_push(list, { "stack_id", xstrdup(is_kept), .is_user_filter = true, "--focus",
				 .reads_kept_stacks = true });
	else if (filters->ignore.length)
		vec_push(list, { "stack_id", xasprintf("(stack_id IS NULL OR %s)", is_kept),
				 .is_user_filter = true, "--ignore", .reads_kept_stacks = true });
	/* The star takes in a guest's modes. */
	if (filters->mode)
		vec_push(list, { "mode", xasprintf("mode GLOB '*%s'", filters->mode),
				 .is_user_filter = true, "--mode" });
}

static char *bound_sql(const struct selection *selection, const struct time_bound *bound,
		       int64_t ns)
{
	/* With a constant id, SQLite looks it up once and not for every row. */
	const char *id =
		selection->recording_count == 1 ? selection->recording_ids.chars : "recording_id";

	if (bound->wall_time)
		return xasprintf("%" PRId64
				 " - (SELECT wall_offset_ns FROM recording WHERE id = %s)",
				 ns, id);
	if (bound->is_absolute)
		return xasprintf("%" PRId64, ns);
	return xasprintf("(SELECT first_ts FROM recording WHERE id = %s) + %" PRId64, id, ns);
}

/* A row with a start and an end passes if it overlaps the window. */
static void add_window(condition_list *list, const struct selection *selection)
{
	AUTO_FREE char *from = bound_sql(selection, &selection->filters->from, selection->from_ns);
	AUTO_FREE char *to = bound_sql(selection, &selection->filters->to, selection->to_ns);

	if (selection->filters->from.is_given) {
		vec_push(list, { "ts", xasprintf("ts >= %s", from), .is_user_filter = true });
		vec_push(list,
			 { "end_ts", xasprintf("coalesce(end_ts > %s, start_ts IS NOT NULL)", from),
			   .is_user_filter = false });
	}
	if (selection->filters->to.is_given) {
		vec_push(list, { "ts", xasprintf("ts < %s", to), .is_user_filter = true });
		vec_push(list,
			 { "start_ts", xasprintf("start_ts < %s", to), .is_user_filter = false });
	}
}

/* The cheapest tests come first. */
void conditions_list(condition_list *list, const struct selection *selection)
{
	const struct filters *filters = selection->filters;

	vec_push(list, { "recording_id",
			 xasprintf("recording_id IN (%s)", selection->recording_ids.chars),
			 .is_user_filter = false });
	/* Without the +, SQLite would try each of the events for each row of readings. */
	if (selection->event)
		vec_push(list,
			 { "event_id",
			   xasprintf("%sevent_id IN (%s)", selection->event_count > 1 ? "+" : "",
				     selection->event_ids.chars),
			   .is_user_filter = false });
	add_window(list, selection);
	add_ranges(list, "cpu", &filters->cpus);
	add_ranges(list, "pid", &filters->pids);
	add_ranges(list, "tid", &filters->tids);
	add_comms(list, filters);
	add_code(list, selection);
}

static bool place_bound(const struct selection *selection, const struct time_bound *bound,
			int64_t *ns, struct error *err)
{
	AUTO_FREE char *sql = xasprintf("SELECT min(coalesce(first_ts + wall_offset_ns, 0)) "
					"FROM recording WHERE id IN (%s)",
					selection->recording_ids.chars);
	int64_t start = 0;

	*ns = bound->ns;
	if (!bound->wall_time)
		return true;
	if (!db_integer(selection->db, sql, &start, err))
		return false;
	if (!start)
		return fail(err,
			    "the recording does not say what time of day it was, so it cannot "
			    "place '%s'; record with -k mono, or count from its start",
			    bound->wall_time);
	return wall_time_parse(bound->wall_time, start, ns) ||
	       fail(err, "'%s' is out of range", bound->wall_time);
}

bool filters_set_parameters(struct selection *selection, struct error *err)
{
	const struct filters *filters = selection->filters;
	const struct time_bound *from = &filters->from, *to = &filters->to;
	struct parameters *parameters = &selection->parameters;

	if (!place_bound(selection, from, &selection->from_ns, err) ||
	    !place_bound(selection, to, &selection->to_ns, err))
		return false;
	if (from->wall_time && to->wall_time && selection->to_ns <= selection->from_ns)
		return fail(err, "'%s' is no later than '%s'", to->wall_time, from->wall_time);
	if (from->is_given)
		parameters_set_integer(parameters,
				       from->wall_time	   ? ":from_wall"
				       : from->is_absolute ? ":from_ts"
							   : ":from_ns",
				       selection->from_ns);
	if (to->is_given)
		parameters_set_integer(parameters,
				       to->wall_time	 ? ":until_wall"
				       : to->is_absolute ? ":until_ts"
							 : ":until_ns",
				       selection->to_ns);
	db_define_regexp(selection->db);
	parameters_set_text(parameters, ":focus", filters->focus.chars);
	parameters_set_text(parameters, ":ignore", filters->ignore.chars);
	return true;
}
