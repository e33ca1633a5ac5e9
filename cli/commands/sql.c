#include "analyze/query_hints.h"
#include "analyze/sql/percentile.h"
#include "analyze/sql/regexp.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output/message.h"
#include "cli/output/rows.h"
#include "cli/source.h"
#include "formats/db/statement.h"

#include <unistd.h>

enum {
	LONGEST_QUERY_MIB = 64,
};

static bool read_query(struct text *query, const char *source, struct error *err)
{
	char block[KIB(16)];
	ssize_t size;

	if (strcmp(source, "-") == 0)
		return fail(err,
			    "the recording is on standard input, so give QUERY as an argument");
	if (isatty(STDIN_FILENO))
		say_note("type the query, then Ctrl-D");
	while ((size = file_read(STDIN_FILENO, block, sizeof(block))) > 0) {
		if (memchr(block, '\0', (size_t)size))
			return fail(err, "the query holds NUL bytes; save it as UTF-8, not UTF-16");
		text_add_bytes(query, block, (size_t)size);
		if (query->length > MIB(LONGEST_QUERY_MIB))
			return fail(err, "the query is longer than %d MiB", LONGEST_QUERY_MIB);
		if ((size_t)size < sizeof(block))
			break; /* a terminal would want a second Ctrl-D */
	}
	return size >= 0 || fail_errno(err, "cannot read the query from standard input");
}

/* SQLite itself steps over comments, carriage returns and a byte order mark. */
static bool run_statements(sqlite3 *db, const char *sql, struct row_printer *printer,
			   struct error *err)
{
	unsigned count = 0;

	for (const char *rest = sql; *rest;) {
		AUTO_FINALIZE sqlite3_stmt *statement = NULL;
		const bool is_valid =
			sqlite3_prepare_v2(db, rest, -1, &statement, &rest) == SQLITE_OK ||
			db_fail(db, err);

		if (is_valid && !statement)
			continue;
		count++;
		if (!is_valid || !row_printer_add(printer, statement, NULL, err)) {
			hint_at_query_fault(db, sql, err);
			return count > 1 && fail_in(err, "statement %u", count);
		}
	}
	return count || fail(err, "the query is empty; try 'SELECT * FROM recording'");
}

static int run(const struct args *args)
{
	const char *source = args->operands.items[0], *operand = args->operands.items[1];
	AUTO(text_free) struct text query = { 0 };
	struct row_printer printer = { 0 };
	struct error err;

	if (!row_options_parse(args, ALL_ROWS, &printer.options, &err))
		return say_failure(&err);
	if (operand && strcmp(operand, "-") != 0)
		text_add(&query, operand);
	else if (!read_query(&query, source, &err))
		return say_failure(&err);
	AUTO_DB_CLOSE sqlite3 *db = source_open(args, source, &err);

	if (!db)
		return say_failure(&err);
	db_define_percentiles(db);
	db_define_regexp(db);
	const bool has_succeeded = run_statements(db, text_chars(&query), &printer, &err);

	row_printer_end(&printer, has_succeeded);
	return has_succeeded ? EXIT_DONE : say_error("%s: %s", source, err.message);
}

const struct command sql_command = {
	.name = "sql",
	.topic = TOPIC_ASK,
	.summary = "run a query",
	.operands = "SOURCE [QUERY]",
	.description =
		"Runs SQLite statements on a database or a recording, and prints their rows.\n"
		"Without QUERY they are read from standard input. SOURCE is never changed.\n"
		"Queries may use median(Y), percentile(Y, P) and REGEXP.\n",
	.examples = "pconv sql perf.db 'SELECT comm, count(*) FROM sample GROUP BY comm'\n"
		    "pconv sql perf.data --format json 'SELECT * FROM health'\n"
		    "pconv sql perf.db --format csv < query.sql\n",
	.options = OPTION_LISTS(format_options, limit_options, conversion_options),
	.least_operands = 1,
	.most_operands = 2,
	.run = run,
};
