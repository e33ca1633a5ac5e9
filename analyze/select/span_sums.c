#include "analyze/select/span_sums.h"

#include "base/table.h"
#include "formats/db/statement.h"

enum {
	BUCKETS = 64,
};

/* The spans of one kind and name, in any recording. */
struct group {
	int64_t name_id;
	uint64_t calls, errors, results, unmatched, total, longest;
	VEC(uint64_t) durations;
	struct {
		uint64_t calls, total;
	} buckets[BUCKETS];
};

struct groups {
	VEC(struct group) list;
	struct table of_name_id;
};

static void groups_free(struct groups *groups)
{
	vec_each(group, &groups->list)
		vec_free(&group->durations);
	vec_free(&groups->list);
	table_free(&groups->of_name_id);
}

static bool list_groups(struct groups *groups, sqlite3 *db, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *names = db_prepare(
		db, "SELECT id, dense_rank() OVER (ORDER BY kind, name) FROM span_name", err);

	while (names && db_next_row(names)) {
		const int64_t id = sqlite3_column_int64(names, 0);
		const uint32_t number = (uint32_t)sqlite3_column_int64(names, 1);

		vec_slot(&groups->list, number - 1)->name_id = id;
		table_put(&groups->of_name_id, KEY(id, 0), number);
	}
	return names && db_ended_well(names, err);
}

enum argument {
	NAME_ID,
	DURATION,
	RECURSIVE,
	HAS_END,
	RESULT,
	HAS_FAILED,
	ARGUMENT_COUNT,
};

static void add_span(sqlite3_context *context, int count, sqlite3_value **values)
{
	struct groups *groups = sqlite3_user_data(context);
	const uint32_t number =
		table_get(&groups->of_name_id, KEY(sqlite3_value_int64(values[NAME_ID]), 0));

	if (count != ARGUMENT_COUNT || !number)
		return;
	struct group *group = &groups->list.items[number - 1];

	group->calls += sqlite3_value_int(values[HAS_END]);
	group->errors += sqlite3_value_int(values[HAS_FAILED]);
	group->results += sqlite3_value_type(values[RESULT]) != SQLITE_NULL;
	if (sqlite3_value_type(values[DURATION]) == SQLITE_NULL) {
		group->unmatched++;
		return;
	}
	const uint64_t duration = (uint64_t)sqlite3_value_int64(values[DURATION]) & INT64_MAX;
	const uint64_t own = duration - (uint64_t)sqlite3_value_int64(values[RECURSIVE]);
	const int bits = duration ? BUCKETS - __builtin_clzll(duration) : 0;

	vec_push(&group->durations, duration);
	group->total += own;
	group->longest = MAX(group->longest, duration);
	group->buckets[bits].calls++;
	group->buckets[bits].total += own;
}

/* Rows reach a function in half the time that stepping through them takes. */
static bool add_spans(struct groups *groups, struct selection *selection, struct error *err)
{
	sqlite3 *db = selection->db;

	sqlite3_create_function(db, "add_span", ARGUMENT_COUNT, SQLITE_UTF8 | SQLITE_DIRECTONLY,
				groups, add_span, NULL, NULL);
	sqlite3_stmt *all = selection_prepare(
		selection,
		"SELECT count(add_span(name_id, duration_ns, recursive_ns, has_end, result, "
		"has_failed)) FROM selected_named_span",
		err);
	const bool has_succeeded = all && (db_next_row(all) || db_fail(db, err));

	sqlite3_finalize(all);
	sqlite3_create_function(db, "add_span", ARGUMENT_COUNT, SQLITE_UTF8, NULL, NULL, NULL,
				NULL);
	return has_succeeded;
}

/* The least duration that `percent` of them do not exceed, found by halving. */
static uint64_t percentile(const struct group *group, uint64_t percent)
{
	uint64_t low = 0, high = group->longest;

	while (low < high) {
		const uint64_t middle = low + (high - low) / 2;
		uint64_t within = 0;

		vec_each(duration, &group->durations)
			within += *duration <= middle;
		if (100 * within >= percent * group->durations.count)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static bool insert_row(sqlite3_stmt *insert, const uint64_t *values, size_t count,
		       struct error *err)
{
	for (size_t i = 0; i < count; i++)
		sqlite3_bind_int64(insert, (int)i + 1, (int64_t)values[i]);
	return db_step_once(insert, err);
}

static const char insert_total_sql[] =
	"INSERT INTO selected_span_total "
	"SELECT kind, name, ?2, iif(?3, ?4, NULL), ?5, iif(?6, ?7, NULL), iif(?6, ?8, NULL), "
	"iif(?6, ?9, NULL), iif(?6, ?10, NULL) FROM span_name WHERE id = ?1";

static bool insert_total(sqlite3_stmt *insert, const struct group *group, struct error *err)
{
	const uint64_t values[] = {
		group->name_id, group->calls,	       group->results,
		group->errors,	group->unmatched,      group->durations.count,
		group->total,	percentile(group, 50), percentile(group, 99),
		group->longest,
	};

	return !(group->calls || group->unmatched) ||
	       insert_row(insert, values, COUNT_OF(values), err);
}

static const char insert_bucket_sql[] =
	"INSERT INTO selected_span_bucket "
	"SELECT kind, name, ?2, ?3, ?4 FROM span_name WHERE id = ?1";

static bool insert_buckets(sqlite3_stmt *insert, const struct group *group, struct error *err)
{
	for (size_t bits = 0; bits < BUCKETS; bits++) {
		const uint64_t values[] = { group->name_id, bits, group->buckets[bits].calls,
					    group->buckets[bits].total };

		if (group->buckets[bits].calls &&
		    !insert_row(insert, values, COUNT_OF(values), err))
			return false;
	}
	return true;
}

bool span_sums_can_fill(const char *name)
{
	return strcmp(name, "span_total") == 0 || strcmp(name, "span_bucket") == 0;
}

bool span_sums_fill(struct selection *selection, const char *name, struct error *err)
{
	AUTO(groups_free) struct groups groups = { 0 };
	const bool is_total = strcmp(name, "span_total") == 0;

	if (!list_groups(&groups, selection->db, err) || !add_spans(&groups, selection, err))
		return false;
	AUTO_FINALIZE sqlite3_stmt *insert =
		db_prepare(selection->db, is_total ? insert_total_sql : insert_bucket_sql, err);

	if (!insert)
		return false;
	vec_each(group, &groups.list)
		if (!(is_total ? insert_total : insert_buckets)(insert, group, err))
			return false;
	return true;
}
