/* Makes the selected_NAME views that a query names. docs/architecture.md has the rules. */
#include "analyze/select/kept_stacks.h"
#include "analyze/select/keyed_sums.h"
#include "analyze/select/selection.h"
#include "analyze/select/span_sums.h"
#include "analyze/select/stack_sums.h"
#include "analyze/select/state_sums.h"
#include "analyze/select/wait_stacks.h"
#include "analyze/select/weights.h"
#include "base/embed.h"
#include "formats/db/statement.h"

#define VIEW_FILE(folder, name)                                                                    \
	EMBED(folder##_##name##_sql, "analyze/select/" #folder "/" #name ".sql");
#include "analyze/select/view_files.inc"
#undef VIEW_FILE

static const struct {
	const char *folder, *name, *sql;
} view_files[] = {
#define VIEW_FILE(folder, name) { #folder, #name, folder##_##name##_sql },
#include "analyze/select/view_files.inc"
#undef VIEW_FILE
};

static const char prefix[] = "selected_";

static const char *find_file(const char *folder, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(view_files); i++)
		if (strcmp(view_files[i].folder, folder) == 0 &&
		    strcmp(view_files[i].name, name) == 0)
			return view_files[i].sql;
	return NULL;
}

/*
 * All that has weight, one row at a time. Only the kinds that are there get a branch, since
 * SQLite works out every column of a UNION, even those that nobody reads.
 */
static char *weighted_rows_sql(const struct selection *selection)
{
	static const char samples[] = "SELECT * FROM selected_plain_sample";
	static const char readings[] =
		"SELECT recording_id, event_id, sample_id, ts, time_ns, cpu, thread_id, pid, tid,\n"
		"       comm, stack_id, 1 AS samples, delta AS weight, mode\n"
		"FROM selected_reading WHERE delta <> 0";

	if (selection->has_readings && selection->has_plain_samples)
		return xasprintf("%s\nUNION ALL\n%s", readings, samples);
	return xstrdup(selection->has_readings ? readings : samples);
}

static bool has_column(sqlite3_stmt *rows, const char *name)
{
	for (int i = 0; i < sqlite3_column_count(rows); i++)
		if (strcmp(sqlite3_column_name(rows, i), name) == 0)
			return true;
	return false;
}

/* Two binaries of one name share rows, and a stack through both is in both functions' totals. */
static bool has_namesakes(const struct selection *selection)
{
	return selection_has_row(selection,
				 "(SELECT recording_id FROM dso "
				 "WHERE id IN (SELECT dso_id FROM function) "
				 "GROUP BY recording_id, name HAVING count(DISTINCT path) > 1)",
				 "true");
}

/* An older release may not have stored the rollup. */
static bool is_absent(const struct selection *selection, sqlite3_stmt *rollup)
{
	AUTO_FREE char *is_read = db_format("instr(%Q, 'FROM ' || fact)", sqlite3_sql(rollup));

	return selection_has_row(selection, "absent_fact", is_read);
}

static bool rollup_can_answer(const struct selection *selection, sqlite3_stmt *rows)
{
	AUTO(conditions_free) condition_list conditions = { 0 };

	if (is_absent(selection, rows))
		return false;
	conditions_list(&conditions, selection);
	vec_each(condition, &conditions)
		if (condition->is_user_filter && !has_column(rows, condition->column))
			return false;
	return !has_column(rows, "total") || has_column(rows, "dso") || !has_namesakes(selection);
}

const char *selection_idle_filter(const struct selection *selection)
{
	AUTO(conditions_free) condition_list conditions = { 0 };

	conditions_list(&conditions, selection);
	vec_each(condition, &conditions) {
		AUTO_FREE char *word = xasprintf(" %s ", condition->column);

		if (condition->option && !strstr(text_chars(&selection->filtered_columns), word))
			return condition->option;
	}
	return NULL;
}

static bool make_view(struct selection *selection, const char *name, struct error *err);

static bool add_filtered(struct text *sql, struct selection *selection, sqlite3_stmt *rows,
			 struct error *err)
{
	AUTO(conditions_free) condition_list conditions = { 0 };
	const char *joint = " WHERE";

	conditions_list(&conditions, selection);
	text_add(sql, "SELECT * FROM (\n");
	sql_add_statement(sql, rows);
	text_add(sql, "\n)");
	vec_each(condition, &conditions) {
		if (!has_column(rows, condition->column))
			continue;
		if (condition->reads_kept_stacks &&
		    !(selection->script ? make_view(selection, "kept_stack", err)
					: kept_stacks_define(selection, err)))
			return false;
		text_printf(sql, "%s %s", joint, condition->sql);
		text_printf(&selection->filtered_columns, " %s ", condition->column);
		joint = "\n  AND";
	}
	return true;
}

enum view_kind {
	VIEW_FILTERED, /* rows/, rollups/ or a public view */
	VIEW_PLAIN,    /* reads views that are filtered already */
	VIEW_SUMMED,   /* sums/: a table, so that it is worked out once */
};

typedef bool filler(struct selection *selection, const char *name, struct error *err);

/* What works out the rows of a sum faster than its SQL does, or NULL. */
static filler *filler_of(const char *name)
{
	if (stack_sums_can_fill(name))
		return stack_sums_fill;
	if (keyed_sums_can_fill(name))
		return keyed_sums_fill;
	if (span_sums_can_fill(name))
		return span_sums_fill;
	if (strcmp(name, "state_sum") == 0)
		return state_sums_fill;
	return strcmp(name, "wait_stack") == 0 ? wait_stacks_fill : NULL;
}

static bool create_view(struct selection *selection, const char *name, sqlite3_stmt *rows,
			enum view_kind kind, struct error *err)
{
	/* A script's sums are for the shell to work out. Here they need only have columns. */
	const bool is_table = kind == VIEW_SUMMED && !selection->script;
	filler *const fill = is_table ? filler_of(name) : NULL;
	AUTO(text_free) struct text select = { 0 };

	if (kind != VIEW_FILTERED)
		sql_add_statement(&select, rows);
	else if (!add_filtered(&select, selection, rows, err))
		return false;
	/* With just one LIMIT 0, SQLite would still work out whatever the query materializes. */
	AUTO_FREE char *rows_sql =
		fill ? xasprintf("SELECT * FROM (%s LIMIT -1) LIMIT 0", select.chars)
		     : xstrdup(select.chars);
	AUTO_FREE char *sql = xasprintf("CREATE TEMP %s %s%s AS %s", is_table ? "TABLE" : "VIEW",
					prefix, name, rows_sql);

	if (!db_run(selection->db, sql, err))
		return false;
	vec_push(&selection->views, { xstrdup(name), kind == VIEW_SUMMED });
	if (selection->script)
		text_printf(selection->script, "CREATE TEMP %s %s%s AS\n%s;\n\n",
			    kind == VIEW_SUMMED ? "TABLE" : "VIEW", prefix, name, select.chars);
	return !fill || fill(selection, name, err);
}

static sqlite3_stmt *prepare_with_views(struct selection *selection, const char *sql,
					struct error *err);

static bool create_from(struct selection *selection, const char *name, const char *sql,
			enum view_kind kind, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = prepare_with_views(selection, sql, err);

	return rows && create_view(selection, name, rows, kind, err);
}

static bool is_weighted(const char *name)
{
	return strcmp(name, "sample") == 0 || strcmp(name, "profile") == 0;
}

static bool make_view(struct selection *selection, const char *name, struct error *err)
{
	/* cpu_sample and cpu_profile are the event's own, whatever --weight says. */
	const bool is_own =
		strncmp(name, "cpu_", strlen("cpu_")) == 0 && is_weighted(name + strlen("cpu_"));
	const bool has_waits = selection_weighs_waits(selection) && !is_own;
	const char *base = is_own ? name + strlen("cpu_") : name;
	const char *rollup = find_file("rollups", base), *sums = find_file("sums", base);

	vec_each(view, &selection->views)
		if (strcmp(view->name, name) == 0)
			return true;
	if (rollup) {
		AUTO_FINALIZE sqlite3_stmt *rows = prepare_with_views(selection, rollup, err);

		if (!rows || (rollup_can_answer(selection, rows) &&
			      !(has_waits && has_column(rows, "event_id"))))
			return rows && create_view(selection, name, rows, VIEW_FILTERED, err);
	}
	if (sums)
		return create_from(selection, name, sums, VIEW_SUMMED, err);
	if (has_waits && is_weighted(name)) {
		AUTO_FREE char *file = xasprintf("wall_%s", name);

		return create_from(selection, name, find_file("rows", file), VIEW_PLAIN, err);
	}
	if (is_weighted(base)) {
		AUTO_FREE char *weighted = weighted_rows_sql(selection);

		return create_from(selection, name, weighted, VIEW_PLAIN, err);
	}
	AUTO_FREE char *public_view = xasprintf("SELECT * FROM %s", name);

	return create_from(selection, name, find_file("rows", name) ?: public_view, VIEW_FILTERED,
			   err);
}

static sqlite3_stmt *prepare_with_views(struct selection *selection, const char *sql,
					struct error *err)
{
	for (const char *at = sql; (at = strstr(at, prefix));) {
		at += strlen(prefix);
		AUTO_FREE char *name = xstrndup(at, strspn(at, "abcdefghijklmnopqrstuvwxyz_"));

		if (!make_view(selection, name, err))
			return NULL;
	}
	return parameters_prepare(&selection->parameters, selection->db, sql, err);
}

void selection_add_drops(const struct selection *selection, struct text *sql)
{
	vec_each(view, &selection->views)
		text_printf(sql, "DROP %s %s%s;\n", view->is_summed ? "TABLE" : "VIEW", prefix,
			    view->name);
}

static bool drop_views(struct selection *selection, struct error *err)
{
	AUTO(text_free) struct text sql = { 0 };

	vec_each(view, &selection->views) {
		text_printf(&sql, "DROP %s %s%s;",
			    view->is_summed && !selection->has_script_views ? "TABLE" : "VIEW",
			    prefix, view->name);
		free(view->name);
	}
	selection->views.count = 0;
	selection->has_script_views = selection->script != NULL;
	selection->parameters_in_views = selection->parameters.list.count;
	return db_run(selection->db, text_chars(&sql), err);
}

sqlite3_stmt *selection_prepare(struct selection *selection, const char *sql, struct error *err)
{
	/* Choosing an event sets a parameter too. */
	const bool is_stale = selection->parameters_in_views != selection->parameters.list.count ||
			      selection->script || selection->has_script_views;

	return is_stale && !drop_views(selection, err) ? NULL
						       : prepare_with_views(selection, sql, err);
}

sqlite3_stmt *selection_prepare_for_shell(struct selection *selection, const char *sql,
					  struct text *script, struct error *err)
{
	selection->script = script;
	sqlite3_stmt *statement = selection_prepare(selection, sql, err);

	selection->script = NULL;
	return statement;
}
