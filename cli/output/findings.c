#include "cli/output/findings.h"

#include "base/text.h"
#include "cli/output/message.h"
#include "formats/db/statement.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	USUAL_WIDTH = 80,
	LEAST_WIDTH = 40,
	MOST_WIDTH = 100,
	MOST_ALIKE_SHOWN = 10,
	FINDING_VALUES = 11,
};

static const double ns_per_second = 1e9;

bool findings_print_rows(const struct findings *findings, sqlite3 *db,
			 const struct row_options *options, struct error *err)
{
	if (!db_run(db,
		    "CREATE TEMP TABLE found (recording_id, event_id, cpu, start_ts, end_ts,"
		    " \"check\", severity, message, spoils, cause, advice)",
		    err))
		return false;
	AUTO_FINALIZE sqlite3_stmt *insert = db_prepare_insert(db, "found", FINDING_VALUES, err);

	if (!insert || !findings_insert(findings, insert, err))
		return false;
	AUTO_FINALIZE sqlite3_stmt *query = db_prepare(
		db,
		"SELECT \"check\", severity, recording_id,"
		" (SELECT name FROM event WHERE id = event_id) AS event, message, advice,"
		" event_id, cpu, start_ts, end_ts, spoils, cause FROM found ORDER BY rowid",
		err);

	return query && rows_print(options, query, NULL, err);
}

static size_t page_width(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col)
		return USUAL_WIDTH;
	return MIN(MAX(size.ws_col, LEAST_WIDTH), MOST_WIDTH);
}

void print_wrapped(const char *label, const char *words)
{
	const size_t indent = strlen(label), width = page_width();
	AUTO(text_free) struct text safe = { 0 };
	size_t column = indent;

	if (!words)
		return;
	text_add_printable(&safe, words, strlen(words));
	printf("%s%s%s", colour_code(stdout, COLOUR_DIM), label, colour_code(stdout, COLOUR_NONE));
	for (const char *word = text_chars(&safe); *word; word += strspn(word, " ")) {
		const size_t length = strcspn(word, " ");

		if (column > indent && column + 1 + length > width) {
			printf("\n%*s", (int)indent, "");
			column = indent;
		} else if (column > indent) {
			putchar(' ');
			column++;
		}
		column += fwrite(word, 1, length, stdout);
		word += length;
	}
	putchar('\n');
}

/* A throttle can begin just before the first sample. */
static double seconds_since(int64_t start, struct maybe_integer time)
{
	return MAX((double)time.value - (double)start, 0) / ns_per_second;
}

static void print_place(const struct finding *finding, int64_t first_ts)
{
	AUTO(text_free) struct text place = { 0 };
	const double start = seconds_since(first_ts, finding->start_ts);

	if (finding->cpu.is_known)
		text_printf(&place, "CPU %" PRId64 "%s", finding->cpu.value,
			    finding->start_ts.is_known ? ", " : "");
	if (finding->start_ts.is_known && finding->end_ts.value > finding->start_ts.value)
		text_printf(&place, "from %.3f s to %.3f s into the recording", start,
			    seconds_since(first_ts, finding->end_ts));
	else if (finding->start_ts.is_known)
		text_printf(&place, "%.3f s into the recording", start);
	if (place.length)
		print_wrapped("  where:  ", place.chars);
}

static enum colour colour_of(enum severity severity)
{
	static const enum colour colours[] = { [SEVERITY_INFO] = COLOUR_BOLD,
					       [SEVERITY_WARNING] = COLOUR_YELLOW,
					       [SEVERITY_ERROR] = COLOUR_RED };

	return colours[severity];
}

static bool are_alike(const struct finding *a, const struct finding *b)
{
	return a->check == b->check && a->severity == b->severity &&
	       strcmp(a->cause ?: "", b->cause ?: "") == 0 &&
	       strcmp(a->advice ?: "", b->advice ?: "") == 0;
}

/* Findings that differ only in their evidence share one heading and one explanation. */
static void print_alike(const struct finding *const *alike, size_t count, int64_t first_ts)
{
	const struct finding *first = alike[0];

	printf("\n%s%s: %s%s\n", colour_code(stdout, colour_of(first->severity)),
	       severity_name(first->severity), first->check->id, colour_code(stdout, COLOUR_NONE));
	for (size_t i = 0; i < MIN(count, MOST_ALIKE_SHOWN); i++) {
		print_wrapped("  ", alike[i]->message);
		print_place(alike[i], first_ts);
	}
	if (count > MOST_ALIKE_SHOWN)
		printf("  ... and %zu more; --format csv lists them all\n",
		       count - MOST_ALIKE_SHOWN);
	print_wrapped("  spoils: ", first->spoils);
	print_wrapped("  cause:  ", first->cause);
	print_wrapped("  advice: ", first->advice);
}

const char *verdict_in_words(enum severity worst)
{
	static const char *const verdicts[] = {
		[SEVERITY_INFO] = "OK, no fault found",
		[SEVERITY_WARNING] = "WARN, usable with care",
		[SEVERITY_ERROR] = "FAIL, some numbers are wrong or missing",
	};

	return verdicts[worst];
}

static void print_verdict(const char *path, const struct finding *const *own, size_t count)
{
	static const char *const nouns[] = {
		[SEVERITY_INFO] = "note", [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error"
	};
	const enum severity worst = count ? own[0]->severity : SEVERITY_INFO;
	size_t counts[COUNT_OF(nouns)] = { 0 };
	AUTO(text_free) struct text name = { 0 };
	const char *separator = " (";
	bool is_partial = false;

	for (size_t i = 0; i < count; i++) {
		counts[own[i]->severity]++;
		is_partial |=
			worst == SEVERITY_INFO && strcmp(own[i]->check->id, TEXT_INPUT_CHECK) == 0;
	}
	text_add_printable(&name, path, strlen(path));
	printf("%s: %s%s%s", text_chars(&name),
	       colour_code(stdout,
			   worst == SEVERITY_INFO && !is_partial ? COLOUR_GREEN : colour_of(worst)),
	       is_partial ? PARTIAL_VERDICT : verdict_in_words(worst),
	       colour_code(stdout, COLOUR_NONE));
	for (size_t severity = COUNT_OF(counts); severity--;) {
		if (!counts[severity])
			continue;
		printf("%s%zu %s%s", separator, counts[severity], nouns[severity],
		       counts[severity] == 1 ? "" : "s");
		separator = ", ";
	}
	puts(count ? ")" : "");
}

static void print_recording(sqlite3_stmt *recording, const struct finding *const *own, size_t count)
{
	print_verdict(db_column_text(recording, 1), own, count);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count && are_alike(own[start], own[end]))
			end++;
		print_alike(own + start, end - start, sqlite3_column_int64(recording, 2));
	}
}

static int by_recording(const void *left, const void *right)
{
	const struct finding *const *a = left, *const *b = right;

	if ((*a)->recording_id != (*b)->recording_id)
		return (*a)->recording_id < (*b)->recording_id ? -1 : 1;
	return (*a > *b) - (*a < *b);
}

bool findings_print_verdicts(const struct findings *findings, sqlite3 *db, struct error *err)
{
	const size_t count = findings->list.count;
	AUTO_FREE const struct finding **sorted = xcalloc(count + 1, sizeof(struct finding *));
	AUTO_FINALIZE sqlite3_stmt *recordings =
		db_prepare(db, "SELECT id, path, first_ts FROM recording ORDER BY id", err);
	size_t start = 0, end = 0;

	for (size_t i = 0; i < count; i++)
		sorted[i] = &findings->list.items[i];
	qsort((void *)sorted, count, sizeof(struct finding *), by_recording);
	while (recordings && db_next_row(recordings)) {
		if (end > start)
			putchar('\n');
		start = end;
		while (end < count &&
		       sorted[end]->recording_id <= sqlite3_column_int64(recordings, 0))
			end++;
		print_recording(recordings, sorted + start, end - start);
	}
	return recordings && db_ended_well(recordings, err);
}
