#include "cli/reports/report.h"

#include "analyze/select/function_match.h"
#include "analyze/select/short_name.h"
#include "cli/reports/script.h"
#include "formats/db/statement.h"

enum {
	LONGEST_UNIT = 20,
};

const struct option_spec show_sql_options[] = {
	{ "show-sql", 0, NULL, "print the query instead of running it" },
	{ 0 },
};

const struct option_spec dso_options[] = {
	{ "dso", 0, "NAME", "take the function from this binary, such as libc.so.6" },
	{ 0 },
};

bool report_parse(struct report *report, const struct args *args, struct error *err)
{
	report->shows_sql = args_has(args, "show-sql");
	return row_options_parse(args, REPORT_ROWS, &report->rows, err) &&
	       filters_parse(args, &report->filters, err);
}

bool report_open(struct report *report, const struct args *args, const char *source,
		 struct error *err)
{
	report->source = source;
	report->db = source_open(args, source, err);
	if (!report->db)
		return false;
	return selection_open(&report->selection, report->db, &report->filters, err) ||
	       fail_in(err, "%s", source);
}

bool report_start(struct report *report, const struct args *args, struct error *err)
{
	return report_parse(report, args, err) &&
	       report_open(report, args, args->operands.items[0], err) &&
	       (selection_choose_event(&report->selection, report->filters.event, err) ||
		fail_in(err, "%s", report->source));
}

void report_close(struct report *report)
{
	vec_each(heading, &report->headings)
		free(*heading);
	vec_free(&report->headings);
	selection_free(&report->selection);
	filters_free(&report->filters);
	sqlite3_close(report->db);
}

bool report_find_function(struct report *report, const struct args *args, const char *word,
			  struct error *err)
{
	AUTO(function_match_free) struct function_match match = { 0 };

	if (!function_match_find(&match, &report->selection, word, args_text(args, "dso"), err))
		return fail_in(err, "%s", report->source);
	if (strcmp(word, match.name) != 0)
		say_note("taking '%s' for '%s'", match.name, word);
	if (match.dso_count > 1)
		say_note("adding up %s in %zu binaries (%s); --dso picks one", match.name,
			 match.dso_count, match.dsos.chars);
	else if (match.place_count > 1)
		say_note("adding up %zu functions called %s; '%s (%s)' picks one",
			 match.place_count, match.name, match.name, short_place(match.place));
	return true;
}

bool report_has_row(struct report *report, const char *sql)
{
	struct error ignored;
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(&report->selection, sql, &ignored);

	return rows && db_next_row(rows);
}

struct column_style report_weight_style(struct report *report, const char *column,
					const struct known_event *event)
{
	if (event->is_ns)
		return (struct column_style){ .column = column, .wording = WORD_DURATION };
	char *heading = xasprintf("%s (%s)", column,
				  strlen(event->label) <= LONGEST_UNIT ? event->label : "events");

	vec_push(&report->headings, heading);
	return (struct column_style){ .column = column, .wording = WORD_COUNT, .heading = heading };
}

int report_fail(const struct report *report, const struct error *err)
{
	return say_error("%s: %s", report->source, err->message);
}

static bool print_sql(struct report *report, const char *sql, struct error *err)
{
	AUTO(text_free) struct text script = { 0 };
	AUTO_FINALIZE sqlite3_stmt *query =
		selection_prepare_for_shell(&report->selection, sql, &script, err);

	if (!query || !script_add_stand_ins(&script, query, err))
		return false;
	script_print(&script, query, &report->rows);
	return true;
}

static bool print_rows(struct report *report, const char *sql, const struct column_style *styles,
		       struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *query = selection_prepare(&report->selection, sql, err);
	struct row_printer printer = { .options = report->rows };
	const bool has_succeeded = query && row_printer_add(&printer, query, styles, err);

	row_printer_end(&printer, has_succeeded);
	if (has_succeeded && !printer.rows)
		say_why_nothing_is_selected(&report->selection, report->source);
	return has_succeeded;
}

int report_finish(struct report *report, const char *sql, const struct column_style *styles)
{
	struct error err;

	say_what_is_selected(&report->selection, report->source);
	if (report->selection.event)
		say_what_filters_miss(&report->selection, report->source);
	if (report->shows_sql && !source_is_database(report->source))
		say_note("the query reads the database that 'pconv convert %s' makes",
			 report->source);
	if (!(report->shows_sql ? print_sql(report, sql, &err)
				: print_rows(report, sql, styles, &err)))
		return report_fail(report, &err);
	/* Last, where the eye rests. */
	return say_what_spoils(&report->selection, report->source, &err) ? EXIT_DONE
									 : say_failure(&err);
}
