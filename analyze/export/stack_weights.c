#include "analyze/export/stack_weights.h"

#include "analyze/export/job.h"
#include "base/pair_table.h"
#include "formats/db/statement.h"

enum weight_column {
	WEIGHT_STACK_ID,
	WEIGHT_WEIGHT,
	WEIGHT_THREAD_ID,
	WEIGHT_COMM,
	WEIGHT_SAMPLES,
};

/* What all stacks of one task share is looked up once. */
struct tasks {
	stack_weights list;
	struct table by_key;
	sqlite3_stmt *ids;
};

static void tasks_free(struct tasks *tasks)
{
	vec_free(&tasks->list);
	table_free(&tasks->by_key);
	sqlite3_finalize(tasks->ids);
}

static bool find_task(struct tasks *tasks, struct stack_set *set, sqlite3_stmt *row,
		      uint32_t *number, struct error *err)
{
	const char *comm = db_column_text(row, WEIGHT_COMM);
	const int64_t thread_id = sqlite3_column_int64(row, WEIGHT_THREAD_ID);
	const struct key key = key_of_text(comm, (uint64_t)thread_id);

	*number = table_get(&tasks->by_key, key);
	if (*number)
		return true;
	struct stack_weight *task = vec_add(&tasks->list);

	task->comm = *comm ? arena_strdup(&set->strings, comm) : NULL;
	sqlite3_bind_int64(tasks->ids, 1, thread_id);
	if (db_next_row(tasks->ids)) {
		task->has_ids = sqlite3_column_type(tasks->ids, 1) != SQLITE_NULL;
		task->pid = sqlite3_column_int64(tasks->ids, 0);
		task->tid = sqlite3_column_int64(tasks->ids, 1);
	}
	*number = (uint32_t)tasks->list.count;
	table_put(&tasks->by_key, key, *number);
	return db_ended_well(tasks->ids, err);
}

bool stack_weights_read(stack_weights *weights, struct stack_set *set, struct export_job *job,
			struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(
		job->selection,
		"SELECT stack_id, weight, thread_id, comm, samples FROM selected_profile", err);
	AUTO(pair_table_free) struct pair_table seen = { 0 };
	AUTO(tasks_free) struct tasks tasks = { 0 };
	uint64_t total = 0;

	if (rows)
		tasks.ids = db_prepare(job->selection->db,
				       "SELECT pid, tid FROM thread WHERE id = ?", err);
	while (tasks.ids && db_next_row(rows)) {
		const uint64_t weight = sqlite3_column_int64(rows, WEIGHT_WEIGHT);
		uint32_t node = 0, task;

		if (!weight)
			continue;
		if (sqlite3_column_type(rows, WEIGHT_STACK_ID) != SQLITE_NULL &&
		    !stack_set_find(set, sqlite3_column_int64(rows, WEIGHT_STACK_ID), &node, err))
			return false;
		if (!find_task(&tasks, set, rows, &task, err))
			return false;
		uint32_t number = pair_table_get(&seen, node, task);

		if (!number) {
			vec_push(weights, tasks.list.items[task - 1]);
			number = weights->count;
			weights->items[number - 1].node = node;
			pair_table_add(&seen, node, task, number);
		}
		job_add(job, &weights->items[number - 1].weight, weight);
		job_add(job, &weights->items[number - 1].samples,
			sqlite3_column_int64(rows, WEIGHT_SAMPLES));
		job_add(job, &total, weight); /* which a reader will work out */
	}
	job->has_weight |= total > 0;
	return tasks.ids && db_ended_well(rows, err);
}
