/* top, lines, callers and callees. */
#include "analyze/report_parts.h"

EMBED(report_stacks_sql, "analyze/reports/stacks.sql");
EMBED(report_functions_stored_sql, "analyze/reports/functions_stored.sql");
EMBED(report_functions_walked_sql, "analyze/reports/functions_walked.sql");
EMBED(report_dsos_walked_sql, "analyze/reports/dsos_walked.sql");
EMBED(report_sums_quick_sql, "analyze/reports/sums_quick.sql");
EMBED(report_top_sql, "analyze/reports/top.sql");
EMBED(report_top_dsos_sql, "analyze/reports/top_dsos.sql");
EMBED(report_top_owners_sql, "analyze/reports/top_owners.sql");
EMBED(report_lines_sql, "analyze/reports/lines.sql");
EMBED(report_calls_stored_sql, "analyze/reports/calls_stored.sql");
EMBED(report_calls_walked_sql, "analyze/reports/calls_walked.sql");
EMBED(report_calls_sql, "analyze/reports/calls.sql");

/* The ways to a common table of weights summed over stacks. All give the same rows. */
struct sums {
	const char *table, *by;
	const char *stored; /* NULL if no rollup holds them */
	const char *walked; /* in plain SQL, which is slow */
};

static const struct sums function_sums = { "functions", "function", report_functions_stored_sql,
					   report_functions_walked_sql };
static const struct sums dso_sums = { "dsos", "dso", NULL, report_dsos_walked_sql };
static const struct sums call_sums = { "calls", "call", report_calls_stored_sql,
				       report_calls_walked_sql };

/* Two binaries of one name share rows, and a stack through both is in both stored totals. */
static bool has_namesakes(const struct selection *selection)
{
	return selection_has_row(selection,
				 "(SELECT recording_id FROM dso "
				 "WHERE id IN (SELECT dso_id FROM function) "
				 "GROUP BY recording_id, name HAVING count(DISTINCT path) > 1)",
				 "true");
}

static bool can_use_stored_totals(const struct selection *selection)
{
	return !filters_pick_tasks(selection->filters) &&
	       !filters_pick_cpus_or_times(selection->filters) && !has_namesakes(selection);
}

/* The common table `stacks`: stack_id, weight, samples. */
static char *stacks_table_sql(const struct selection *selection)
{
	AUTO_FREE char *weighted = selection_weighted_sql(selection, WITH_STACKS_ONLY);

	return template_fill(report_stacks_sql, { "weighted", weighted });
}

static char *sums_table_sql(const struct selection *selection, const struct sums *sums)
{
	AUTO_FREE char *stacks = stacks_table_sql(selection);
	const char *template = selection->is_for_shell ? sums->walked : report_sums_quick_sql;

	if (sums->stored && can_use_stored_totals(selection))
		template = sums->stored;
	return template_fill(template, { "db", selection->schema },
			     { "events", selection->event_ids.chars }, { "stacks", stacks },
			     { "table", sums->table }, { "by", sums->by });
}

char *functions_table_sql(const struct selection *selection)
{
	return sums_table_sql(selection, &function_sums);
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
	const struct sums *sums = grouping == TOP_BY_DSO ? &dso_sums : &function_sums;
	AUTO_FREE char *table = sums_table_sql(selection, sums);
	const char *order_sql =
		order == TOP_SELF_FIRST ? "self DESC, total DESC" : "total DESC, self DESC";

	return template_fill(grouping == TOP_BY_DSO ? report_top_dsos_sql : report_top_sql,
			     { sums->table, table }, { "order", order_sql },
			     { "unit", unit_sql(selection->event) });
}

char *lines_sql(const struct selection *selection, const struct function_match *function)
{
	AUTO_FREE char *stacks = stacks_table_sql(selection);
	AUTO_FREE char *only = function
				       ? xasprintf("WHERE k.function_id IN (%s)", function->ids_sql)
				       : xstrdup("");

	return template_fill(report_lines_sql, { "stacks", stacks }, { "only_function", only },
			     { "unit", unit_sql(selection->event) });
}

char *calls_sql(const struct selection *selection, const struct function_match *function,
		enum call_direction direction)
{
	AUTO_FREE char *calls = sums_table_sql(selection, &call_sums);
	AUTO_FREE char *whole =
		can_use_stored_totals(selection)
			? xasprintf("SELECT sum(self) FROM function_profile WHERE event_id IN (%s)",
				    selection->event_ids.chars)
			: xstrdup("SELECT sum(weight) FROM stacks");

	return template_fill(report_calls_sql, { "calls", calls }, { "whole", whole },
			     { "functions", function->ids_sql },
			     { "given_id", direction == CALLERS ? "function_id" : "caller_id" },
			     { "other_id", direction == CALLERS ? "caller_id" : "function_id" },
			     { "other", direction == CALLERS ? "caller" : "callee" },
			     { "unit", unit_sql(selection->event) });
}
