#include "analyze/select/state_sums.h"

#include "base/table.h"
#include "formats/db/statement.h"

/* Of the table. */
enum column {
	PROFILE_ID,
	STRETCHES,
	DURATION,
	LONGEST,
	SINCE,
	ID,
	COLUMN_COUNT,
};

struct state_sum {
	int64_t of[COLUMN_COUNT];
};

struct state_sums {
	VEC(struct state_sum) list;
	struct table by_profile;
};

static void state_sums_free(struct state_sums *sums)
{
	vec_free(&sums->list);
	table_free(&sums->by_profile);
}

static void add_state(struct state_sums *sums, sqlite3_stmt *row)
{
	const int64_t profile = sqlite3_column_int64(row, 0);
	const int64_t duration = sqlite3_column_int64(row, 1);
	uint32_t number = table_get(&sums->by_profile, KEY(profile, 0));

	if (!number) {
		vec_push(&sums->list, { { [PROFILE_ID] = profile } });
		number = (uint32_t)sums->list.count;
		table_put(&sums->by_profile, KEY(profile, 0), number);
	}
	int64_t *sum = sums->list.items[number - 1].of;

	sum[DURATION] = (int64_t)((uint64_t)sum[DURATION] + (uint64_t)duration);
	if (!sum[STRETCHES]++ || duration > sum[LONGEST]) {
		sum[LONGEST] = duration;
		sum[SINCE] = sqlite3_column_int64(row, 2);
		sum[ID] = sqlite3_column_int64(row, 3);
	}
}

bool state_sums_fill(struct selection *selection, const char *name, struct error *err)
{
	AUTO_FREE char *table = xasprintf("selected_%s", name);
	AUTO(state_sums_free) struct state_sums sums = { 0 };
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(
		selection, "SELECT profile_id, duration_ns, since, id FROM selected_state_time",
		err);

	while (rows && db_next_row(rows))
		add_state(&sums, rows);
	if (!rows || !db_ended_well(rows, err) || !db_run(selection->db, "SAVEPOINT states", err))
		return false;
	AUTO_FINALIZE sqlite3_stmt *insert =
		db_prepare_insert(selection->db, table, COLUMN_COUNT, err);

	if (!insert)
		return false;
	vec_each(sum, &sums.list) {
		for (int column = 0; column < COLUMN_COUNT; column++)
			sqlite3_bind_int64(insert, column + 1, sum->of[column]);
		if (!db_step_once(insert, err))
			return false;
	}
	return db_run(selection->db, "RELEASE states", err);
}
