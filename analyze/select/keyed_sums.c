#include "analyze/select/keyed_sums.h"

#include "base/table.h"
#include "formats/db/statement.h"

enum {
	BATCH = 32, /* rows that wait for memory together */
};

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

/* A row that waits for its group to be loaded. */
struct addend {
	struct key key;
	struct group row;
	uint32_t group;
};

static struct addend read_addend(const struct keyed_sum *sum, sqlite3_stmt *row, int weight_at)
{
	const int64_t value = sqlite3_column_int64(row, 0);
	const bool has_key = value || sqlite3_column_type(row, 0) != SQLITE_NULL;
	const char *text = sum->has_text_key ? (const char *)sqlite3_column_text(row, 1) : NULL;

	return (struct addend){ text ? key_of_text(text, (uint64_t)value) : KEY(value, has_key),
				.row = { has_key, value, sqlite3_column_int64(row, weight_at),
					 .samples = sqlite3_column_int64(row, weight_at + 1) } };
}

static uint32_t intern_group(struct groups *groups, const struct addend *addend,
			     sqlite3_value *second)
{
	uint32_t number = table_get(&groups->by_key, addend->key);

	if (!number) {
		vec_push(&groups->list, { addend->row.has_key, addend->row.key,
					  .second = sqlite3_value_dup(second) });
		number = (uint32_t)groups->list.count;
		table_put(&groups->by_key, addend->key, number);
	}
	return number - 1;
}

static bool add_batch(struct groups *groups, struct addend *batch, size_t count,
		      sqlite3_value *second)
{
	bool has_overflowed = false;

	for (size_t i = 0; i < count; i++) {
		batch[i].group = intern_group(groups, &batch[i], second);
		__builtin_prefetch(&groups->list.items[batch[i].group].weight);
	}
	for (size_t i = 0; i < count; i++) {
		struct group *group = &groups->list.items[batch[i].group];

		has_overflowed |=
			__builtin_add_overflow(group->weight, batch[i].row.weight, &group->weight);
		has_overflowed |= __builtin_add_overflow(group->samples, batch[i].row.samples,
							 &group->samples);
	}
	return !has_overflowed;
}

static bool add_rows(struct groups *groups, const struct keyed_sum *sum, sqlite3_stmt *rows,
		     struct error *err)
{
	const bool has_second = sqlite3_column_count(rows) > 3;
	struct addend batch[BATCH];
	size_t count = 0;

	for (bool has_row = true; has_row;) {
		has_row = db_next_row(rows);
		if (has_row) {
			batch[count] = read_addend(sum, rows, 1 + has_second);
			table_prefetch(&groups->by_key, batch[count++].key);
		}
		/* The second column does not outlive its row. */
		if (has_row && count < BATCH && !has_second)
			continue;
		if (!add_batch(groups, batch, count,
			       has_row && has_second ? sqlite3_column_value(rows, 1) : NULL)) {
			db_set_overflow(err);
			return false;
		}
		count = 0;
	}
	return db_ended_well(rows, err);
}

/* `first` is the number of the group's first parameter. */
static void bind_group(sqlite3_stmt *insert, int first, int width, const struct group *group)
{
	if (group->has_key)
		sqlite3_bind_int64(insert, first, group->key);
	else
		sqlite3_bind_null(insert, first);
	if (group->second)
		sqlite3_bind_value(insert, first + 1, group->second);
	sqlite3_bind_int64(insert, first + width - 2, group->weight);
	sqlite3_bind_int64(insert, first + width - 1, group->samples);
}

/* `together` at a time, since a step costs more than a row. `done` counts those inserted. */
static bool insert_groups(sqlite3 *db, const char *table, int width, const struct groups *groups,
			  size_t *done, size_t together, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *insert =
		db_prepare_insert_rows(db, table, (size_t)width, together, err);

	while (insert && *done + together <= groups->list.count) {
		for (size_t i = 0; i < together; i++)
			bind_group(insert, (int)i * width + 1, width,
				   &groups->list.items[(*done)++]);
		if (!db_step_once(insert, err))
			return false;
	}
	return insert;
}

bool keyed_sums_fill(struct selection *selection, const char *name, struct error *err)
{
	const struct keyed_sum *sum = find_sum(name);
	AUTO_FREE char *table = xasprintf("selected_%s", name);
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(selection, sum->rows, err);
	AUTO(groups_free) struct groups groups = { 0 };
	const int width = sqlite3_column_count(rows);
	size_t done = 0;

	return rows && add_rows(&groups, sum, rows, err) &&
	       db_run(selection->db, "SAVEPOINT sums", err) &&
	       insert_groups(selection->db, table, width, &groups, &done, BATCH, err) &&
	       insert_groups(selection->db, table, width, &groups, &done, 1, err) &&
	       db_run(selection->db, "RELEASE sums", err);
}
