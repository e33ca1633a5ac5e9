#include "analyze/export/stack_weights.h"

#include "analyze/export/job.h"
#include "formats/db/statement.h"

enum weight_column {
	WEIGHT_STACK_ID,
	WEIGHT_WEIGHT,
	WEIGHT_THREAD_ID,
	WEIGHT_PID,
	WEIGHT_TID,
	WEIGHT_COMM,
	WEIGHT_SAMPLES,
};

static struct stack_weight weight_of_row(struct stack_set *set, sqlite3_stmt *row, uint32_t node)
{
	const char *comm = db_column_text(row, WEIGHT_COMM);

	return (struct stack_weight){
		.comm = *comm ? arena_strdup(&set->strings, comm) : NULL,
		.has_ids = sqlite3_column_type(row, WEIGHT_TID) != SQLITE_NULL,
		.pid = sqlite3_column_int64(row, WEIGHT_PID),
		.tid = sqlite3_column_int64(row, WEIGHT_TID),
		.node = node,
	};
}

bool stack_weights_read(stack_weights *weights, struct stack_set *set, struct export_job *job,
			struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(
		job->selection,
		"SELECT stack_id, weight, thread_id, pid, tid, comm, samples FROM selected_profile",
		err);
	AUTO(table_free) struct table seen = { 0 };

	while (rows && db_next_row(rows)) {
		const uint64_t weight = sqlite3_column_int64(rows, WEIGHT_WEIGHT);
		uint32_t node = 0;

		if (sqlite3_column_type(rows, WEIGHT_STACK_ID) != SQLITE_NULL &&
		    !stack_set_find(set, sqlite3_column_int64(rows, WEIGHT_STACK_ID), &node, err))
			return false;
		if (!weight)
			continue;
		const struct key task = key_of_text(db_column_text(rows, WEIGHT_COMM),
						    sqlite3_column_int64(rows, WEIGHT_THREAD_ID));
		const struct key key = KEY(task.a, task.b + node);
		uint32_t number = table_get(&seen, key);

		if (!number) {
			vec_push(weights, weight_of_row(set, rows, node));
			number = weights->count;
			table_put(&seen, key, number);
		}
		job_add(job, &weights->items[number - 1].weight, weight);
		job_add(job, &weights->items[number - 1].samples,
			sqlite3_column_int64(rows, WEIGHT_SAMPLES));
		job->has_weight = true;
	}
	return rows && db_ended_well(rows, err);
}
