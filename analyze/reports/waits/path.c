/*
 * Walks back from the end of the window. A sleep that another thread ended is replaced by what that
 * thread did meanwhile, and so on. Whatever cannot be replaced is a step of the path.
 */
#include "analyze/reports/waits/path.h"

#include "analyze/reports/waits/state_reader.h"
#include "analyze/select/weights.h"
#include "base/embed.h"
#include "formats/db/statement.h"

#include <inttypes.h>

EMBED(path_sql, "analyze/reports/waits/path.sql");
EMBED(path_threads_sql, "analyze/reports/waits/path_threads.sql");

enum {
	MOST_LISTED = 8,
};

struct step {
	uint32_t thread;
	struct state_row kind;
	int64_t duration;
	uint64_t samples;
};

/* A thread that stands in for the sleep of the link before, back to `floor`. */
struct link {
	uint32_t thread;
	int64_t floor;
	uint32_t sleeper;
	struct state_row sleep;
};

struct run {
	int64_t start, end;
	uint32_t thread;
};

struct walk {
	struct state_reader reader;
	int64_t time; /* the path is known from here on */
	VEC(struct link) chain;
	VEC(bool) is_in_chain; /* by thread */
	VEC(struct step) steps;
	struct table step_index;
	VEC(struct run) runs; /* the latest first */
};

static void walk_free(struct walk *walk)
{
	state_reader_free(&walk->reader);
	vec_free(&walk->chain);
	vec_free(&walk->is_in_chain);
	vec_free(&walk->steps);
	table_free(&walk->step_index);
	vec_free(&walk->runs);
}

bool path_choose_thread(struct selection *selection, int64_t *thread_id, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(selection, path_threads_sql, err);
	AUTO(text_free) struct text tids = { 0 };
	bool has_many_recordings = false;
	int64_t count = 0;

	for (size_t i = 0; rows && i <= MOST_LISTED && db_next_row(rows); i++) {
		*thread_id = sqlite3_column_int64(rows, 0);
		text_add_item(&tids, i < MOST_LISTED ? db_column_text(rows, 1) : "...");
		count = sqlite3_column_int64(rows, 2);
		has_many_recordings = sqlite3_column_int(rows, 3);
	}
	if (!rows || !db_ended_well(rows, err))
		return false;
	if (!count)
		return fail(err, "no such thread was recorded; 'pconv sched' lists the threads");
	return count == 1 ||
	       fail(err, "a path follows one thread, and %" PRId64 " match (%s); %s picks one",
		    count, tids.chars, has_many_recordings ? "--recording" : "--tid");
}

static struct step *find_step(struct walk *walk, uint32_t thread, const struct state_row *kind)
{
	const struct key key = KEY(kind->stack_id, (uint64_t)thread << 32 | kind->state << 2 |
							   kind->is_woken_by_thread << 1 |
							   kind->is_woken_by_interrupt);

	if (!table_get(&walk->step_index, key)) {
		vec_push(&walk->steps, { thread, *kind, .duration = 0 });
		table_put(&walk->step_index, key, (uint32_t)walk->steps.count);
	}
	return &walk->steps.items[table_get(&walk->step_index, key) - 1];
}

static void step_back(struct walk *walk, uint32_t thread, const struct state_row *kind, int64_t to)
{
	find_step(walk, thread, kind)->duration += walk->time - to;
	if (kind->state == STATE_RUNNING)
		vec_push(&walk->runs, { to, walk->time, thread });
	walk->time = to;
}

static bool join_chain(struct walk *walk, struct link link)
{
	if (!link.thread || *vec_slot(&walk->is_in_chain, link.thread))
		return false;
	walk->is_in_chain.items[link.thread] = true;
	vec_push(&walk->chain, link);
	return true;
}

/* Before a waker began, the sleeper was waiting for whoever made it. */
static void leave_chain(struct walk *walk)
{
	struct link link = walk->chain.items[--walk->chain.count];

	walk->is_in_chain.items[link.thread] = false;
	if (!link.sleeper || walk->time <= link.floor)
		return;
	const struct state_thread *thread = &walk->reader.threads.items[link.thread];

	link.thread = thread->creator_id < thread->id
			      ? state_reader_thread(&walk->reader, thread->creator_id)
			      : 0;
	if (!join_chain(walk, link))
		step_back(walk, link.sleeper, &link.sleep, link.floor);
}

static void advance(struct walk *walk)
{
	const struct link link = walk->chain.items[walk->chain.count - 1];
	const bool is_done =
		walk->time <= MAX(link.floor, walk->reader.threads.items[link.thread].start);
	const struct state_row *row =
		is_done ? NULL : state_reader_before(&walk->reader, link.thread, walk->time);

	if (!row) {
		leave_chain(walk);
	} else if (row->end >= walk->time) {
		const int64_t floor = MAX(row->start, link.floor);

		if (!join_chain(walk, (struct link){ row->waker, floor, link.thread, *row }))
			step_back(walk, link.thread, row, floor);
	} else if (link.sleeper) {
		/* A thread wakes its joiner after its exit is recorded. */
		step_back(walk, link.thread, &(const struct state_row){ .state = STATE_UNKNOWN },
			  MAX(row->end, link.floor));
	} else {
		walk->time = row->end;
	}
}

static const struct run *run_at(const struct walk *walk, int64_t time)
{
	size_t low = 0, high = walk->runs.count;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (walk->runs.items[middle].start > time)
			low = middle + 1;
		else
			high = middle;
	}
	return low < walk->runs.count && time < walk->runs.items[low].end ? &walk->runs.items[low]
									  : NULL;
}

static bool count_samples(struct walk *walk, struct selection *selection, struct error *err)
{
	const struct known_event *event = selection_cpu_event(selection);

	if (!event || !walk->runs.count)
		return true;
	AUTO_FREE char *sql = db_format(
		"SELECT ts, thread_id, stack_id FROM sample WHERE event = %Q AND ts BETWEEN %lld "
		"AND %lld AND stack_id IS NOT NULL",
		event->name, (long long)walk->time, (long long)walk->runs.items[0].end);
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(selection->db, sql, err);

	while (rows && db_next_row(rows)) {
		const struct run *run = run_at(walk, sqlite3_column_int64(rows, 0));
		struct state_row kind = { .state = STATE_RUNNING };

		if (!run ||
		    walk->reader.threads.items[run->thread].id != sqlite3_column_int64(rows, 1))
			continue;
		find_step(walk, run->thread, &kind)->samples++;
		kind.stack_id = sqlite3_column_int64(rows, 2);
		find_step(walk, run->thread, &kind)->samples++;
	}
	return rows && db_ended_well(rows, err);
}

/* The samples that a thread took on the path share the time that it ran there. */
static void share_running_time(struct walk *walk)
{
	vec_each(step, &walk->steps) {
		if (!step->samples || !step->kind.stack_id)
			continue;
		struct step *rest = find_step(walk, step->thread,
					      &(const struct state_row){ .state = STATE_RUNNING });

		step->duration =
			(int64_t)((__int128)rest->duration * step->samples / rest->samples);
		rest->duration -= step->duration;
		rest->samples -= step->samples;
	}
}

static bool store_steps(const struct walk *walk, sqlite3 *db, struct error *err)
{
	if (!db_run(db,
		    "CREATE TEMP TABLE path_step (thread_id, state, stack_id, woken_by, "
		    "duration_ns);"
		    "SAVEPOINT path",
		    err))
		return false;
	AUTO_FINALIZE sqlite3_stmt *insert = db_prepare_insert(db, "path_step", 5, err);

	vec_each(step, &walk->steps) {
		const struct state_row *kind = &step->kind;

		if (!insert || !step->duration)
			continue;
		sqlite3_clear_bindings(insert);
		sqlite3_bind_int64(insert, 1, walk->reader.threads.items[step->thread].id);
		sqlite3_bind_text(insert, 2, state_names[kind->state], -1, SQLITE_STATIC);
		if (kind->stack_id)
			sqlite3_bind_int64(insert, 3, kind->stack_id);
		if (kind->is_woken_by_thread || kind->is_woken_by_interrupt)
			sqlite3_bind_text(insert, 4,
					  kind->is_woken_by_thread ? "thread" : "interrupt", -1,
					  SQLITE_STATIC);
		sqlite3_bind_int64(insert, 5, step->duration);
		if (!db_step_once(insert, err))
			return false;
	}
	return insert && db_run(db, "RELEASE path", err);
}

static bool find_window(struct selection *selection, int64_t thread_id, int64_t *from,
			int64_t *until, struct error *err)
{
	AUTO_FREE char *sql = xasprintf("SELECT from_ts, coalesce(until_ts, %" PRId64
					") FROM selected_recording WHERE id = "
					"(SELECT recording_id FROM thread WHERE id = %" PRId64 ")",
					INT64_MAX, thread_id);
	AUTO_FINALIZE sqlite3_stmt *row = selection_prepare(selection, sql, err);

	if (row && db_next_row(row)) {
		*from = sqlite3_column_int64(row, 0);
		*until = sqlite3_column_int64(row, 1);
	}
	return row && db_ended_well(row, err);
}

bool path_follow(struct selection *selection, int64_t thread_id, struct error *err)
{
	AUTO(walk_free) struct walk walk = { 0 };
	int64_t from = 0;

	if (!find_window(selection, thread_id, &from, &walk.time, err) ||
	    !state_reader_open(&walk.reader, selection->db, thread_id, walk.time, err))
		return false;
	join_chain(&walk, (struct link){ state_reader_thread(&walk.reader, thread_id),
					 .floor = MAX(from, 0) });
	while (walk.chain.count)
		advance(&walk);
	if (!db_ended_well(walk.reader.rows, err) || !count_samples(&walk, selection, err))
		return false;
	share_running_time(&walk);
	return store_steps(&walk, selection->db, err);
}
