#include "cli/output/counts.h"

#include "cli/output/count_scaling.h"
#include "cli/output/message.h"
#include "formats/db/statement.h"

#include <math.h>

#define COLUMNS                                                                                    \
	"event, value, stddev, unit, raw_value, running_percent, status, runs, interval_end_ns, "  \
	"metric, metric_value, metric_unit, user_ns, system_ns"
#define ELAPSED_NAME "elapsed"
#define PERCENT 100.0

enum {
	COLUMN_COUNT = 14,
	DIGITS_PER_GROUP = 3,
	VALUE_WIDTH = 18,
	UNIT_WIDTH = 6,
	NAME_WIDTH = 24,
};

struct line {
	const char *event, *unit, *status;
	struct count_statistics statistics;
	double scale;
	size_t runs;
	uint64_t interval_end_ns; /* 0 for a total */
	struct count_metric metric;
	double user_ns, system_ns; /* NAN but beside the elapsed time */
};

static const char *status_of(const struct event *event, const struct count_statistics *statistics)
{
	if (event->is_absent)
		return "not supported";
	if (isnan(statistics->mean))
		return "not counted";
	return statistics->mean > statistics->raw_mean ? "scaled" : "counted";
}

static struct line line_of(const struct event_list *events, size_t index,
			   const struct count_round *rounds, size_t count)
{
	struct line line = { ELAPSED_NAME,
			     "ns",
			     "counted",
			     count_statistics(rounds, count, index),
			     1,
			     count,
			     .user_ns = NAN,
			     .system_ns = NAN };

	if (index == COUNT_ELAPSED) {
		line.user_ns = count_statistics(rounds, count, COUNT_USER).mean;
		line.system_ns = count_statistics(rounds, count, COUNT_SYSTEM).mean;
	} else if (index >= events->count) {
		line.event = index == COUNT_USER ? "user" : "system";
	}
	if (index >= events->count) {
		line.statistics.raw_mean = line.statistics.mean;
		return line;
	}

	const struct event *event = &events->items[index];
	const bool is_clock =
		event->attr.type == TYPE_SOFTWARE && event->attr.config <= SOFTWARE_TASK_CLOCK;

	line.event = event->name;
	line.unit = is_clock ? "ns" : event->unit;
	line.scale = event->scale != 0 ? event->scale : 1;
	line.status = status_of(event, &line.statistics);
	if (event->is_absent)
		line.statistics.raw_mean = NAN;
	return line;
}

static void add_grouped(struct text *out, double value, int decimals)
{
	AUTO_FREE char *digits = xasprintf("%.*f", decimals, value);
	const size_t whole = strcspn(digits, ".");

	for (size_t i = 0; digits[i]; i++) {
		if (i && i < whole && (whole - i) % DIGITS_PER_GROUP == 0)
			text_add_char(out, ',');
		text_add_char(out, digits[i]);
	}
}

/* A mean of 0.5 must not read as 0. */
static bool hides_fraction(double mean)
{
	return mean < 10 && mean != floor(mean);
}

static void say_metric(const struct count_metric *metric, const char *event)
{
	const bool is_percent = strcmp(metric->unit, "%") == 0;

	say("%*.2f %-*s %-*s  (from %s)", VALUE_WIDTH, metric->value, UNIT_WIDTH,
	    is_percent ? "%" : "", NAME_WIDTH, metric->title, event);
}

static void say_line(const struct line *line)
{
	const struct count_statistics *statistics = &line->statistics;
	const bool is_time = line->unit && strcmp(line->unit, "ns") == 0;
	const double scale = is_time ? line->scale / NS_PER_MS : line->scale;
	AUTO(text_free) struct text value = { 0 }, notes = { 0 }, when = { 0 };

	if (isnan(statistics->mean))
		text_printf(&value, "<%s>", line->status);
	else
		add_grouped(&value, statistics->mean * scale,
			    scale == 1 && !hides_fraction(statistics->mean) ? 0 : 2);
	if (statistics->mean > 0 && !isnan(statistics->deviation))
		text_printf(&notes, "  +- %.2f%%",
			    PERCENT * statistics->deviation / statistics->mean);
	if (statistics->running_share < 1 && !isnan(statistics->mean))
		text_printf(&notes, "  (%scounted %.1f%% of the time)",
			    statistics->mean > statistics->raw_mean ? "scaled: " : "",
			    PERCENT * statistics->running_share);
	if (line->interval_end_ns)
		text_printf(&when, "%10.3f s", (double)line->interval_end_ns / NS_PER_SECOND);
	say("%s%*s %-*s %-*s%s", text_chars(&when), VALUE_WIDTH, value.chars, UNIT_WIDTH,
	    is_time ? "ms" : line->unit ?: "", notes.length ? NAME_WIDTH : 0, line->event, text_chars(&notes));
}

/* SQLite takes NAN for NULL. */
static void bind_number(sqlite3_stmt *insert, int column, double number)
{
	if (number == floor(number) && number < (double)INT64_MAX)
		sqlite3_bind_int64(insert, column, (int64_t)number);
	else
		sqlite3_bind_double(insert, column, number);
}

static bool insert_line(sqlite3_stmt *insert, const struct line *line, struct error *err)
{
	int column = 0;

	sqlite3_bind_text(insert, ++column, line->event, -1, SQLITE_STATIC);
	bind_number(insert, ++column, line->statistics.mean * line->scale);
	bind_number(insert, ++column, line->statistics.deviation * line->scale);
	sqlite3_bind_text(insert, ++column, line->unit, -1, SQLITE_STATIC);
	bind_number(insert, ++column, line->statistics.raw_mean);
	bind_number(insert, ++column, PERCENT * line->statistics.running_share);
	sqlite3_bind_text(insert, ++column, line->status, -1, SQLITE_STATIC);
	sqlite3_bind_int64(insert, ++column, line->runs);
	bind_number(insert, ++column, line->interval_end_ns ? (double)line->interval_end_ns : NAN);
	sqlite3_bind_text(insert, ++column, line->metric.name, -1, SQLITE_STATIC);
	bind_number(insert, ++column, line->metric.name ? line->metric.value : NAN);
	sqlite3_bind_text(insert, ++column, line->metric.unit, -1, SQLITE_STATIC);
	bind_number(insert, ++column, line->user_ns);
	bind_number(insert, ++column, line->system_ns);
	return db_step_once(insert, err);
}

static bool add_line(const struct count_printer *printer, const struct line *line,
		     struct error *err)
{
	if (printer->insert)
		return insert_line(printer->insert, line, err);
	say_line(line);
	return true;
}

bool count_printer_open(struct count_printer *printer, struct error *err)
{
	if (printer->options.format == FORMAT_TABLE)
		return true;
	if (sqlite3_open(":memory:", &printer->db) != SQLITE_OK)
		return db_fail(printer->db, err);
	return db_run(printer->db, "CREATE TABLE counts (" COLUMNS ")", err) &&
	       (printer->insert = db_prepare_insert(printer->db, "counts", COLUMN_COUNT, err));
}

void count_printer_close(struct count_printer *printer)
{
	sqlite3_finalize(printer->insert);
	sqlite3_close(printer->db);
	sqlite3_close(printer->scaling_db);
}

void count_printer_scale(const struct event_list *events, const struct count_parts *parts,
			 struct count *counts, void *context)
{
	struct count_printer *printer = context;
	struct error err;

	if (!counts_scale(&printer->scaling_db, events, parts, counts, &err))
		say_warning("the counts could not be scaled: %s", err.message);
}

void count_printer_interval(const struct event_list *events, const struct count_round *interval,
			    void *context)
{
	for (size_t i = 0; i < events->count; i++) {
		struct line line = line_of(events, i, interval, 1);
		struct error err;

		line.interval_end_ns = interval->elapsed_ns;
		if (!events->items[i].is_absent && !add_line(context, &line, &err))
			say_warning("%s", err.message);
	}
}

static bool add_events(const struct count_printer *printer, const struct event_list *events,
		       const struct count_results *results, const struct count_metric *metrics,
		       struct error *err)
{
	for (size_t i = 0; i < events->count; i++) {
		struct line line = line_of(events, i, results->runs.items, results->runs.count);

		line.metric = metrics[i];
		if (!add_line(printer, &line, err))
			return false;
	}
	return true;
}

/* Scripts take the last row for the elapsed time, so only people get rows for the other two. */
static bool add_times(const struct count_printer *printer, const struct event_list *events,
		      const struct count_results *results, struct error *err)
{
	static const size_t times[] = { COUNT_ELAPSED, COUNT_USER, COUNT_SYSTEM };

	for (size_t i = 0; i < (printer->db ? 1 : COUNT_OF(times)); i++) {
		const struct line line =
			line_of(events, times[i], results->runs.items, results->runs.count);

		if (!isnan(line.statistics.mean) && !add_line(printer, &line, err))
			return false;
	}
	return true;
}

bool count_printer_totals(struct count_printer *printer, const struct event_list *events,
			  const struct count_results *results, struct error *err)
{
	const size_t runs = results->runs.count;
	AUTO(arena_free) struct arena texts = { 0 };
	AUTO_FREE struct count_metric *metrics = xcalloc(events->count, sizeof(*metrics));

	if (!counts_derive(&printer->scaling_db, events, results, metrics, &texts, err))
		say_warning("no figures could be derived from the counts: %s", err->message);
	if (!printer->db && runs > 1)
		say("Mean of %zu runs, +- the standard deviation:", runs);
	else if (!printer->db)
		say("Counts:");
	if (!add_events(printer, events, results, metrics, err) ||
	    !add_times(printer, events, results, err))
		return false;
	for (size_t i = 0; !printer->db && i < events->count; i++)
		if (metrics[i].name)
			say_metric(&metrics[i], events->items[i].name);
	if (!printer->db)
		return true;

	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(printer->db, "SELECT * FROM counts", err);

	return rows && rows_print(&printer->options, rows, NULL, err);
}
