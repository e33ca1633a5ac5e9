#include "cli/reports/report.h"

#include "analyze/reports/overview/overview.h"
#include "analyze/select/short_name.h"
#include "analyze/select/weights.h"
#include "cli/output/cells.h"
#include "cli/output/findings.h"
#include "formats/db/facts.h"
#include "formats/db/statement.h"

#include <ctype.h>

enum {
	LABEL_WIDTH = 11,
	TEXT_WIDTH = 80 - LABEL_WIDTH,
	NAME_WIDTH = 36,
};

enum overview_column {
	SECTION,
	NAME,
	DETAIL,
	VALUE,
	UNIT,
	PERCENT,
};

static enum severity worst_finding(const struct selection *selection)
{
	if (selection_has_row(selection, "finding", "severity = 'error'"))
		return SEVERITY_ERROR;
	return selection_has_row(selection, "finding", "severity = 'warning'") ? SEVERITY_WARNING
									       : SEVERITY_INFO;
}

static void add_figures(struct text *line, sqlite3_stmt *row)
{
	const char *unit = db_column_text(row, UNIT);
	const struct column_style as_percent = { .wording = WORD_PERCENT };
	const struct column_style as_unit = { .wording = strcmp(unit, "ns") == 0 ? WORD_DURATION
							 : strcmp(unit, "events") == 0 ? WORD_COUNT
							 : strcmp(unit, "%") == 0 ? WORD_PERCENT
										  : WORD_RATIO };
	AUTO(text_free) struct text percent = { 0 };
	AUTO(text_free) struct text value = { 0 };

	cell_add_worded(&percent, sqlite3_column_value(row, PERCENT), &as_percent);
	cell_add_worded(&value, sqlite3_column_value(row, VALUE), &as_unit);
	text_printf(line, "%6s %14s  ", text_chars(&percent), text_chars(&value));
}

static void print_line(sqlite3_stmt *row, bool starts_section)
{
	const char *section = db_column_text(row, SECTION), *detail = db_column_text(row, DETAIL);
	AUTO(text_free) struct text line = { 0 };
	AUTO(text_free) struct text safe = { 0 };

	if (!starts_section && strcmp(section, "verdict") == 0) {
		text_printf(&line, "%*s", LABEL_WIDTH, "");
		print_wrapped(line.chars, db_column_text(row, NAME));
		return;
	}
	if (sqlite3_column_type(row, VALUE) != SQLITE_NULL) {
		add_figures(&line, row);
		text_add_short_name(&line, db_column_text(row, NAME), NAME_WIDTH);
	} else {
		text_add(&line, db_column_text(row, NAME));
	}
	if (*detail)
		text_printf(&line, "  %s", detail);
	text_add_printable(&safe, text_chars(&line), line.length);
	/* SQLite's ! counts characters and not bytes. A command is of no use unless it is whole. */
	AUTO_FREE char *cut = db_format("%!.*s", TEXT_WIDTH - 1, text_chars(&safe));
	const bool is_whole = strlen(cut) == safe.length || strcmp(section, "next") == 0;

	printf("%s%c%-*s%s%s%s\n", colour_code(stdout, COLOUR_BOLD),
	       starts_section ? toupper((unsigned char)*section) : ' ', LABEL_WIDTH - 1,
	       starts_section ? section + 1 : "", colour_code(stdout, COLOUR_NONE),
	       is_whole ? text_chars(&safe) : cut, is_whole ? "" : "…");
}

static bool print_overview(const struct report *report, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(report->db, "SELECT * FROM overview", err);
	AUTO(text_free) struct text section = { 0 };

	if (!rows || report->rows.format != FORMAT_TABLE)
		return rows && rows_print(&report->rows, rows, NULL, err);
	while (db_next_row(rows)) {
		print_line(rows, strcmp(text_chars(&section), db_column_text(rows, SECTION)) != 0);
		text_clear(&section);
		text_add(&section, db_column_text(rows, SECTION));
	}
	fflush(stdout);
	return db_ended_well(rows, err);
}

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	struct selection *selection = &report.selection;
	struct error err;

	if (!report_start(&report, args, &err))
		return say_failure(&err);
	const struct known_event *cpu_time =
		report.filters.event ? NULL : selection_cpu_event(selection);

	if (cpu_time && !selection_choose_event(selection, cpu_time->label, &err))
		return report_fail(&report, &err);
	const enum severity worst = worst_finding(selection);
	const bool is_partial =
		worst == SEVERITY_INFO &&
		selection_has_row(selection, "finding", "\"check\" = '" TEXT_INPUT_CHECK "'");

	parameters_set_text(&selection->parameters, ":verdict",
			    is_partial ? PARTIAL_VERDICT : verdict_in_words(worst));
	parameters_set_text(&selection->parameters, ":source", report.source);
	if (!overview_make(selection, &err) || !print_overview(&report, &err))
		return report_fail(&report, &err);
	say_what_is_selected(selection, report.source);
	say_what_filters_miss(selection, report.source);
	if (selection_has_row(selection, "off_cpu", "true") &&
	    !db_require_fact(report.db, "thread_state", 0, &err))
		say_warning("%s: waits are left out: %s", report.source, err.message);
	else if (selection_has_row(selection, "event", "kind = 'tracepoint'") &&
		 !db_require_fact(report.db, "span", 0, &err))
		say_warning("%s: any spans are left out: %s", report.source, err.message);
	return EXIT_DONE;
}

const struct command report_command = {
	.name = "report",
	.topic = TOPIC_TRUST,
	.summary = "sum up a recording on one screen; start here",
	.operands = "SOURCE",
	.description =
		"Says what was recorded, whether it can be trusted, where the time went, which\n"
		"functions and waits weigh most, and what to run next. It leaves out whatever\n"
		"the recording cannot support.\n",
	.examples = "pconv report\n"
		    "pconv report server.data --comm postgres --from 10s\n",
	.options = OPTION_LISTS(sampled_event_options, filter_options, window_to_options,
				format_options, conversion_options),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
