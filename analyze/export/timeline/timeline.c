#include "analyze/export/timeline/timeline.h"

#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(timeline_extent_sql, "analyze/export/timeline/extent.sql");
EMBED(timeline_marks_sql, "analyze/export/timeline/marks.sql");
EMBED(timeline_samples_sql, "analyze/export/timeline/samples.sql");
EMBED(timeline_threads_sql, "analyze/export/timeline/threads.sql");

enum {
	WRITE_SIZE = KIB(256),
};

enum thread_column {
	THREAD_ID,
	THREAD_PID,
	THREAD_TID,
	THREAD_PROCESS_ID,
	THREAD_START_TS,
	THREAD_NAME,
	THREAD_PROCESS_NAME,
};

static bool read_threads(struct timeline *timeline, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows =
		selection_prepare(timeline->job->selection, timeline_threads_sql, err);
	struct arena *strings = &timeline->set.strings;

	vec_push(&timeline->threads,
		 { .pid = -1, .tid = -1, .name = "[unknown]", .process_name = "[unknown]" });
	while (rows && db_next_row(rows)) {
		table_put(&timeline->thread_by_id, KEY(sqlite3_column_int64(rows, THREAD_ID), 0),
			  timeline->threads.count);
		vec_push(&timeline->threads,
			 { sqlite3_column_int64(rows, THREAD_PID),
			   sqlite3_column_int64(rows, THREAD_TID),
			   sqlite3_column_int64(rows, THREAD_PROCESS_ID),
			   sqlite3_column_int64(rows, THREAD_START_TS),
			   arena_strdup(strings, db_column_text(rows, THREAD_NAME)),
			   arena_strdup(strings, db_column_text(rows, THREAD_PROCESS_NAME)) });
	}
	return rows && db_ended_well(rows, err);
}

static bool read_extent(struct timeline *timeline, struct error *err)
{
	struct selection *selection = timeline->job->selection;
	AUTO_FINALIZE sqlite3_stmt *row = selection_prepare(selection, timeline_extent_sql, err);

	while (row && db_next_row(row)) {
		timeline->start_ts = MAX(sqlite3_column_int64(row, 0), 0);
		timeline->end_ts = MAX(sqlite3_column_int64(row, 1), timeline->start_ts);
		timeline->wall_offset_ns = sqlite3_column_int64(row, 2);
	}
	parameters_set_integer(&selection->parameters, ":start_ts", timeline->start_ts);
	parameters_set_integer(&selection->parameters, ":end_ts", timeline->end_ts);
	return row && db_ended_well(row, err);
}

bool timeline_open(struct timeline *timeline, struct export_job *job, enum frame_detail detail,
		   struct error *err)
{
	struct selection *selection = job->selection;

	timeline->job = job;
	if (selection->recording_count > 1)
		return fail(
			err,
			"a timeline shows one recording, and there are %zu; --recording picks one",
			selection->recording_count);
	return selection_has_times(selection, err) &&
	       selection_choose_event(selection, selection->filters->event, err) &&
	       read_extent(timeline, err) &&
	       stack_set_open(&timeline->set, selection, detail, err) &&
	       read_threads(timeline, err);
}

void timeline_free(struct timeline *timeline)
{
	stack_set_free(&timeline->set);
	vec_free(&timeline->threads);
	table_free(&timeline->thread_by_id);
	text_free(&timeline->out);
}

uint32_t timeline_thread(const struct timeline *timeline, sqlite3_stmt *row, int column)
{
	return table_get(&timeline->thread_by_id, KEY(sqlite3_column_int64(row, column), 0));
}

bool timeline_node(struct timeline *timeline, sqlite3_stmt *row, int column, uint32_t *node,
		   struct error *err)
{
	*node = 0;
	return sqlite3_column_type(row, column) == SQLITE_NULL ||
	       stack_set_find(&timeline->set, sqlite3_column_int64(row, column), node, err);
}

bool timeline_write_some(struct timeline *timeline, struct error *err)
{
	struct text *out = &timeline->out;

	if (out->length < WRITE_SIZE)
		return true;
	const char last = out->chars[--out->length];

	if (!job_write(timeline->job, out, err))
		return false;
	text_add_char(out, last);
	return true;
}

sqlite3_stmt *timeline_samples(struct timeline *timeline, const char *order, struct error *err)
{
	AUTO_FREE char *sql = xasprintf("%s ORDER BY %s", timeline_samples_sql, order);

	return selection_prepare(timeline->job->selection, sql, err);
}

sqlite3_stmt *timeline_marks(struct timeline *timeline, bool has_waits, struct error *err)
{
	sqlite3_stmt *rows = selection_prepare(timeline->job->selection, timeline_marks_sql, err);

	if (rows)
		sqlite3_bind_int(rows, sqlite3_bind_parameter_index(rows, ":has_waits"), has_waits);
	return rows;
}
