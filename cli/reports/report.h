/* What the report commands share: opening a SOURCE under the filters, and printing a query. */
#pragma once

#include "analyze/select/selection.h"
#include "base/embed.h"
#include "cli/command.h"
#include "cli/options/filters.h"
#include "cli/output/message.h"
#include "cli/output/rows.h"
#include "cli/reports/notes.h"
#include "cli/source.h"

extern const struct option_spec show_sql_options[];

/* For OPTION_LISTS(), after a command's own. */
#define PRINTING_OPTIONS format_options, limit_options, show_sql_options, conversion_options
#define REPORT_OPTIONS filter_options, window_to_options, PRINTING_OPTIONS

/* Start with a zeroed one. Failures name the source. */
struct report {
	const char *source;
	struct row_options rows;
	bool shows_sql;
	struct filters filters;
	sqlite3 *db;
	struct selection selection;
	VEC(char *) headings;
};

bool report_parse(struct report *report, const struct args *args, struct error *err);
bool report_open(struct report *report, const struct args *args, const char *source,
		 struct error *err);
/* Both of those for the first operand, and then the choice of an event. */
bool report_start(struct report *report, const struct args *args, struct error *err);
void report_close(struct report *report);

/* Fills selected_match, and says which function was taken if that is not plain. */
bool report_find_function(struct report *report, const struct args *args, const char *word,
			  struct error *err);
extern const struct option_spec dso_options[];

/* Whether a query gives a row. False on an error, which the report will meet too. */
bool report_has_row(struct report *report, const char *sql);

/* For a column of the event's weight: in ms, or with the event's name in its heading. */
struct column_style report_weight_style(struct report *report, const char *column,
					const struct known_event *event);
/* For styles that several reports list. */
#define NAME_STYLE(name)                                                                           \
	{                                                                                          \
		.column = (name), .wording = WORD_NAME                                             \
	}
#define COUNT_STYLE(name)                                                                          \
	{                                                                                          \
		.column = (name), .wording = WORD_COUNT                                            \
	}
#define HIDDEN_STYLE(name)                                                                         \
	{                                                                                          \
		.column = (name), .wording = WORD_HIDDEN                                           \
	}
#define PERCENT_STYLE(name, title)                                                                 \
	{                                                                                          \
		.column = (name), .wording = WORD_PERCENT, .heading = (title)                      \
	}

/* These give the exit status. */
int report_fail(const struct report *report, const struct error *err);
/* The rows or, for --show-sql, the query; then the notes and warnings that go with them. */
int report_finish(struct report *report, const char *sql, const struct column_style *styles);
