/* top, lines, callers and callees. */
#include "analyze/report_parts.h"

EMBED(report_stacks_sql, "analyze/reports/stacks.sql");
EMBED(report_functions_stored_sql, "analyze/reports/functions_stored.sql");
EMBED(report_functions_walked_sql, "analyze/reports/functions_walked.sql");
EMBED(report_top_sql, "analyze/reports/top.sql");
EMBED(report_top_dsos_sql, "analyze/reports/top_dsos.sql");
EMBED(report_top_owners_sql, "analyze/reports/top_owners.sql");
EMBED(report_lines_sql, "analyze/reports/lines.sql");
EMBED(report_calls_stored_sql, "analyze/reports/calls_stored.sql");
EMBED(report_calls_walked_sql, "analyze/reports/calls_walked.sql");
EMBED(report_calls_sql, "analyze/reports/calls.sql");

static bool can_use_stored_totals(const struct selection *selection)
{
	return !filters_pick_tasks(selection->filters) &&
	       !filters_pick_cpus_or_times(selection->filters);
}

/* The common table `stacks`: stack_id, weight, samples. */
static char *stacks_table_sql(const struct selection *selection)
{
	AUTO_FREE char *weighted = selection_weighted_sql(selection, WITH_STACKS_ONLY);

	return template_fill(report_stacks_sql, { "weighted", weighted });
}

char *functions_table_sql(const struct selection *selection)
{
	AUTO_FREE char *stacks = stacks_table_sql(selection);

	return template_fill(can_use_stored_totals(selection) ? report_functions_stored_sql
							      : report_functions_walked_sql,
			     { "db", selection->schema }, { "events", selection->event_ids.chars },
			     { "stacks", stacks });
}

static char *top_owners_sql(const struct selection *selection, enum top_grouping grouping)
{
	static const struct {
		const char *columns, *key;
		enum weighted_columns needed;
	} owners[] = {
		[TOP_BY_COMM] = { "comm", "comm", WITH_TASK },
		[TOP_BY_THREAD] = { "comm, pid, tid", "thread_id, comm", WITH_TASK },
		[TOP_BY_CPU] = { "cpu", "cpu", WITH_CPU },
	};
	AUTO_FREE char *weighted = selection_weighted_sql(selection, owners[grouping].needed);

	return template_fill(report_top_owners_sql, { "weighted", weighted },
			     { "columns", owners[grouping].columns },
			     { "key", owners[grouping].key },
			     { "unit", unit_sql(selection->event) });
}

char *top_sql(const struct selection *selection, enum top_grouping grouping, enum top_order order)
{
	if (grouping != TOP_BY_FUNCTION && grouping != TOP_BY_DSO)
		return top_owners_sql(selection, grouping);
	AUTO_FREE char *functions = functions_table_sql(selection);
	AUTO_FREE char *stacks = stacks_table_sql(selection);
	const char *order_sql =
		order == TOP_SELF_FIRST ? "self DESC, total DESC" : "total DESC, self DESC";

	return template_fill(grouping == TOP_BY_DSO ? report_top_dsos_sql : report_top_sql,
			     { "functions", functions }, { "stacks", stacks },
			     { "order", order_sql }, { "unit", unit_sql(selection->event) });
}

char *lines_sql(const struct selection *selection, const struct function_match *function)
{
	AUTO_FREE char *stacks = stacks_table_sql(selection);
	AUTO_FREE char *only =
		function ? xasprintf("WHERE k.function_id IN (%s)", function->ids.chars)
			 : xstrdup("");

	return template_fill(report_lines_sql, { "stacks", stacks }, { "only_function", only },
			     { "unit", unit_sql(selection->event) });
}

char *calls_sql(const struct selection *selection, const struct function_match *function,
		enum call_direction direction)
{
	AUTO_FREE char *stacks = stacks_table_sql(selection);
	AUTO_FREE char *calls =
		template_fill(can_use_stored_totals(selection) ? report_calls_stored_sql
							       : report_calls_walked_sql,
			      { "events", selection->event_ids.chars }, { "stacks", stacks },
			      { "functions", function->ids.chars });

	return template_fill(report_calls_sql, { "calls", calls },
			     { "functions", function->ids.chars },
			     { "given", direction == CALLERS ? "callee" : "caller" },
			     { "other", direction == CALLERS ? "caller" : "callee" },
			     { "unit", unit_sql(selection->event) });
}
