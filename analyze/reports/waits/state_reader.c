#include "analyze/reports/waits/state_reader.h"

#include "formats/db/statement.h"

const char *const state_names[] = { "running", "runnable", "sleeping", "blocked", "unknown" };

static const char threads_sql[] = "SELECT id, start_ts, creator_id FROM thread "
				  "WHERE id IN (SELECT thread_id FROM state_profile)";
static const char kinds_sql[] =
	"SELECT id, thread_id, state, stack_id, woken_by = 'thread', woken_by = 'interrupt', "
	"waker_thread_id FROM state_profile";
static const char rows_sql[] =
	"SELECT profile_id, start_ts, duration_ns FROM thread_state WHERE start_ts < ?2 "
	"AND recording_id = (SELECT recording_id FROM thread WHERE id = ?1) ORDER BY id DESC";

enum kind_column {
	KIND_ID,
	KIND_THREAD_ID,
	KIND_STATE,
	KIND_STACK_ID,
	KIND_IS_WOKEN_BY_THREAD,
	KIND_IS_WOKEN_BY_INTERRUPT,
	KIND_WAKER_ID,
};

static bool read_kinds(struct state_reader *reader, sqlite3 *db, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(db, kinds_sql, err);

	vec_push(&reader->kinds, { 0 });
	while (rows && db_next_row(rows)) {
		struct state_row row = {
			.stack_id = sqlite3_column_int64(rows, KIND_STACK_ID),
			.waker = state_reader_thread(reader,
						     sqlite3_column_int64(rows, KIND_WAKER_ID)),
			.is_woken_by_thread = sqlite3_column_int(rows, KIND_IS_WOKEN_BY_THREAD),
			.is_woken_by_interrupt =
				sqlite3_column_int(rows, KIND_IS_WOKEN_BY_INTERRUPT),
		};

		while (row.state < STATE_UNKNOWN &&
		       strcmp(db_column_text(rows, KIND_STATE), state_names[row.state]) != 0)
			row.state++;
		table_put(&reader->kind_by_id, KEY(sqlite3_column_int64(rows, KIND_ID), 0),
			  (uint32_t)reader->kinds.count);
		vec_push(&reader->kinds,
			 { state_reader_thread(reader, sqlite3_column_int64(rows, KIND_THREAD_ID)),
			   row });
	}
	return rows && db_ended_well(rows, err);
}

bool state_reader_open(struct state_reader *reader, sqlite3 *db, int64_t thread_id, int64_t until,
		       struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *threads = db_prepare(db, threads_sql, err);

	vec_push(&reader->threads, { 0 });
	while (threads && db_next_row(threads)) {
		const int64_t id = sqlite3_column_int64(threads, 0);

		table_put(&reader->thread_by_id, KEY(id, 0), (uint32_t)reader->threads.count);
		vec_push(&reader->threads, { .id = id,
					     .start = sqlite3_column_int64(threads, 1),
					     .creator_id = sqlite3_column_int64(threads, 2) });
	}
	if (!threads || !db_ended_well(threads, err) || !read_kinds(reader, db, err))
		return false;
	reader->rows = db_prepare(db, rows_sql, err);
	if (reader->rows) {
		sqlite3_bind_int64(reader->rows, 1, thread_id);
		sqlite3_bind_int64(reader->rows, 2, until);
	}
	return reader->rows;
}

uint32_t state_reader_thread(const struct state_reader *reader, int64_t id)
{
	return table_get(&reader->thread_by_id, KEY(id, 0));
}

static void drop_later_rows(struct state_thread *thread, int64_t time)
{
	while (thread->dropped < thread->passed.count &&
	       thread->passed.items[thread->dropped].start >= time)
		thread->dropped++;
	if (thread->dropped == thread->passed.count)
		thread->dropped = thread->passed.count = 0;
}

static void keep_row(struct state_reader *reader, int64_t time)
{
	sqlite3_stmt *rows = reader->rows;
	const struct state_kind *kind = &reader->kinds.items[table_get(
		&reader->kind_by_id, KEY(sqlite3_column_int64(rows, 0), 0))];
	struct state_thread *thread = &reader->threads.items[kind->thread];
	struct state_row row = kind->row;

	row.start = sqlite3_column_int64(rows, 1);
	if (row.start >= time)
		return;
	if (__builtin_add_overflow(row.start, sqlite3_column_int64(rows, 2), &row.end))
		row.end = INT64_MAX;
	drop_later_rows(thread, time);
	vec_push(&thread->passed, row);
}

const struct state_row *state_reader_before(struct state_reader *reader, uint32_t number,
					    int64_t time)
{
	struct state_thread *thread = &reader->threads.items[number];

	drop_later_rows(thread, time);
	while (!thread->passed.count && !reader->is_exhausted) {
		reader->is_exhausted = !db_next_row(reader->rows);
		if (!reader->is_exhausted)
			keep_row(reader, time);
	}
	return thread->passed.count ? &thread->passed.items[thread->dropped] : NULL;
}

void state_reader_free(struct state_reader *reader)
{
	sqlite3_finalize(reader->rows);
	vec_each(thread, &reader->threads)
		vec_free(&thread->passed);
	vec_free(&reader->threads);
	vec_free(&reader->kinds);
	table_free(&reader->thread_by_id);
	table_free(&reader->kind_by_id);
}
