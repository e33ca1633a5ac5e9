#include "analyze/select/keyed_sums.h"

#include "base/table.h"
#include "formats/db/statement.h"

/* `rows` has the columns of the sum: an integer key, perhaps another, weight and samples. */
struct keyed_sum {
	const char *name, *rows;
	bool has_text_key; /* the second column belongs to the key; else the first row gives it */
};

static const struct keyed_sum keyed_sums[] = {
	{ "stack", .rows = "SELECT stack_id, weight, samples FROM selected_profile WHERE stack_id "
			   "NOT NULL" },
	{ "frame", .rows = "SELECT k.frame_id, stack_id, weight, samples "
			   "FROM selected_stack CROSS JOIN stack k ON k.id = stack_id" },
	{ "task", "SELECT thread_id, comm, weight, samples FROM selected_profile",
	  .has_text_key = true },
	{ "cpu", .rows = "SELECT cpu, weight, samples FROM selected_sample" },
	{ "time_bucket", .rows = "SELECT number, weight, samples FROM selected_timed_sample" },
};

struct group {
	bool has_key;
	int64_t key, weight, samples;
	sqlite3_value *second;
};

struct groups {
	VEC(struct group) list;
	struct table by_key;
};

static void groups_free(struct groups *groups)
{
	vec_each(group, &groups->list)
		sqlite3_value_free(group->second);
	vec_free(&groups->list);
	table_free(&groups->by_key);
}

static const struct keyed_sum *find_sum(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(keyed_sums); i++)
		if (strcmp(keyed_sums[i].name, name) == 0)
			return &keyed_sums[i];
	return NULL;
}

bool keyed_sums_can_fill(const char *name)
{
	return find_sum(name);
}

static bool has_second(sqlite3_stmt *rows)
{
	return sqlite3_column_count(rows) > 3;
}

static struct group *group_of_row(struct groups *groups, const struct keyed_sum *sum,
				  sqlite3_stmt *row)
{
	const int64_t value = sqlite3_column_int64(row, 0);
	const bool has_key = value || sqlite3_column_type(row, 0) != SQLITE_NULL;
	const char *text = sum->has_text_key ? (const char *)sqlite3_column_text(row, 1) : NULL;
	const struct key key = text ? key_of_text(text, (uint64_t)value) : KEY(value, has_key);
	uint32_t number = table_get(&groups->by_key, key);

	if (!number) {
		vec_push(&groups->list,
			 { has_key, value,
			   .second = has_second(row)
					     ? sqlite3_value_dup(sqlite3_column_value(row, 1))
					     : NULL });
		number = (uint32_t)groups->list.count;
		table_put(&groups->by_key, key, number);
	}
	return &groups->list.items[number - 1];
}

static bool add_rows(struct groups *groups, const struct keyed_sum *sum, sqlite3_stmt *rows,
		     struct error *err)
{
	const int weight_at = 1 + has_second(rows);

	while (db_next_row(rows)) {
		struct group *group = group_of_row(groups, sum, rows);

		if (__builtin_add_overflow(group->weight, sqlite3_column_int64(rows, weight_at),
					   &group->weight) ||
		    __builtin_add_overflow(group->samples,
					   sqlite3_column_int64(rows, weight_at + 1),
					   &group->samples)) {
			db_set_overflow(err);
			return false;
		}
	}
	return db_ended_well(rows, err);
}

static bool insert_group(sqlite3_stmt *insert, const struct group *group, struct error *err)
{
	const int count = sqlite3_bind_parameter_count(insert);

	if (group->has_key)
		sqlite3_bind_int64(insert, 1, group->key);
	else
		sqlite3_bind_null(insert, 1);
	if (group->second)
		sqlite3_bind_value(insert, 2, group->second);
	sqlite3_bind_int64(insert, count - 1, group->weight);
	sqlite3_bind_int64(insert, count, group->samples);
	return db_step_once(insert, err);
}

bool keyed_sums_fill(struct selection *selection, const char *name, struct error *err)
{
	const struct keyed_sum *sum = find_sum(name);
	AUTO_FREE char *table = xasprintf("selected_%s", name);
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(selection, sum->rows, err);
	AUTO(groups_free) struct groups groups = { 0 };

	if (!rows || !add_rows(&groups, sum, rows, err) ||
	    !db_run(selection->db, "SAVEPOINT sums", err))
		return false;
	AUTO_FINALIZE sqlite3_stmt *insert =
		db_prepare_insert(selection->db, table, (size_t)sqlite3_column_count(rows), err);

	if (!insert)
		return false;
	vec_each(group, &groups.list)
		if (!insert_group(insert, group, err))
			return false;
	return db_run(selection->db, "RELEASE sums", err);
}
