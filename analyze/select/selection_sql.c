/* A selection as SQL. */
#include "analyze/select/selection.h"
#include "analyze/template.h"
#include "base/embed.h"
#include "formats/db/statement.h"

#include <inttypes.h>

EMBED(weighted_profile_sql, "analyze/select/profile.sql");
EMBED(weighted_samples_sql, "analyze/select/samples.sql");
EMBED(weighted_readings_sql, "analyze/select/readings.sql");

enum {
	LONGEST_COMM = 15, /* the kernel cuts a command's name there */
};

static void add_comms(struct text *sql, const char *task, const struct filters *filters)
{
	AUTO(text_free) struct text list = { 0 };

	vec_each(comm, &filters->comms) {
		AUTO(text_free) struct text cut = { 0 };

		sql_list_add_text(&list, *comm);
		if (strlen(*comm) > LONGEST_COMM) {
			text_add_escaped(&cut, *comm, LONGEST_COMM);
			sql_list_add_text(&list, cut.chars);
		}
	}
	if (list.length)
		text_printf(sql, "AND %s.comm IN (%s)\n", task, list.chars);
}

static void add_ranges(struct text *sql, const char *row, const char *column,
		       const number_ranges *ranges)
{
	AUTO(text_free) struct text singles = { 0 };
	AUTO(text_free) struct text spans = { 0 };

	vec_each(range, ranges) {
		if (range->first == range->last)
			sql_list_add(&singles, range->first);
		else
			text_printf(&spans, " OR %s%s BETWEEN %" PRId64 " AND %" PRId64, row,
				    column, range->first, range->last);
	}
	if (singles.length)
		text_printf(sql, "AND (%s%s IN (%s)%s)\n", row, column, singles.chars,
			    text_chars(&spans));
	else if (spans.length)
		text_printf(sql, "AND (%s)\n", spans.chars + strlen(" OR "));
}

char *selection_start_sql(const struct selection *selection, const char *row)
{
	/* With a constant id, SQLite looks it up once and not for every row. */
	if (selection->recording_count == 1)
		return xasprintf("(SELECT first_ts FROM %srecording WHERE id = %s)",
				 selection->schema, selection->recording_ids.chars);
	return xasprintf("(SELECT first_ts FROM %srecording WHERE id = %s.recording_id)",
			 selection->schema, row);
}

char *selection_bound_sql(const struct selection *selection, const struct time_bound *bound,
			  const char *row)
{
	AUTO_FREE char *start = selection_start_sql(selection, row);

	return bound->is_absolute ? xasprintf("%" PRId64, bound->ns)
				  : xasprintf("%s + %" PRId64, start, bound->ns);
}

static void add_bound(struct text *sql, const struct selection *selection,
		      const struct filter_columns *columns, const char *relation,
		      const struct time_bound *bound)
{
	AUTO_FREE char *ts = selection_bound_sql(selection, bound, columns->row);

	if (bound->is_given)
		text_printf(sql, "AND %s %s %s\n", columns->ts, relation, ts);
}

char *selection_conditions_sql(const struct selection *selection,
			       const struct filter_columns *columns)
{
	const struct filters *filters = selection->filters;
	struct text sql = { 0 };

	text_add(&sql, "");
	if (columns->ts) {
		add_bound(&sql, selection, columns, ">=", &filters->from);
		add_bound(&sql, selection, columns, "<", &filters->to);
	}
	if (columns->cpu)
		add_ranges(&sql, columns->cpu, "", &filters->cpus);
	if (columns->task) {
		add_ranges(&sql, columns->task, ".pid", &filters->pids);
		add_ranges(&sql, columns->task, ".tid", &filters->tids);
		add_comms(&sql, columns->task, filters);
	}
	return sql.chars;
}

static char *sample_cpu_sql(const struct selection *selection)
{
	return xasprintf("coalesce(s.cpu, (SELECT cpu FROM %sstream WHERE id = s.stream_id))",
			 selection->schema);
}

char *selection_sample_conditions_sql(const struct selection *selection)
{
	AUTO_FREE char *cpu = sample_cpu_sql(selection);

	return selection_conditions_sql(selection,
					&(struct filter_columns){ "s", "s", cpu, "s.ts" });
}

static char *fill_source(const struct selection *selection, const char *template,
			 const struct text *event_ids, unsigned columns)
{
	AUTO_FREE char *conditions = selection_sample_conditions_sql(selection);
	AUTO_FREE char *start = selection_start_sql(selection, "s");
	AUTO_FREE char *cpu = sample_cpu_sql(selection);
	AUTO(text_free) struct text more = { 0 };

	if (columns & WITH_TASK)
		text_add(&more, ",\n       s.thread_id, s.pid, s.tid, s.comm");
	if (columns & WITH_CPU)
		text_printf(&more, ",\n       %s AS cpu", cpu);
	if (columns & WITH_TIME)
		text_printf(&more, ",\n       s.ts - %s AS time_ns", start);
	return template_fill(template, { "db", selection->schema },
			     { "events", text_chars(event_ids) }, { "columns", text_chars(&more) },
			     { "conditions", conditions });
}

char *selection_weighted_sql(const struct selection *selection, unsigned columns)
{
	if (!(columns & (WITH_CPU | WITH_TIME)) && !filters_pick_cpus_or_times(selection->filters))
		return fill_source(selection, weighted_profile_sql, &selection->event_ids, columns);
	if (!selection->has_readings)
		return fill_source(selection, weighted_samples_sql, &selection->event_ids, columns);
	AUTO_FREE char *readings =
		fill_source(selection, weighted_readings_sql, &selection->event_ids, columns);
	AUTO_FREE char *samples =
		fill_source(selection, weighted_samples_sql, &selection->plain_event_ids, columns);

	return selection->plain_event_ids.length ? xasprintf("%sUNION ALL\n%s", readings, samples)
						 : xstrdup(readings);
}
