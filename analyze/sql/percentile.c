#include "analyze/sql/percentile.h"

#include "base/alloc.h"
#include "base/vec.h"

#include <math.h>

static const struct percentile_kind {
	const char *name;
	double whole; /* the second argument that asks for the greatest value */
	int arguments;
	bool is_discrete;
} kinds[] = {
	{ "median", 1, 1, false },
	{ "percentile", 100, 2, false },
	{ "percentile_cont", 1, 2, false },
	{ "percentile_disc", 1, 2, true },
};

static const double same_fraction = 0.001;

struct population {
	VEC(double) values;
	bool has_fraction;
	bool is_sorted; /* once a window has asked for a value, they are kept in order */
	double fraction;
};

static bool is_number(int type)
{
	return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

/* Of the first value that is no less. */
static size_t position_of(const struct population *population, double value)
{
	size_t low = 0, high = population->values.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (population->values.items[middle] < value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int compare_values(const void *a, const void *b)
{
	const double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static void put_in_order(struct population *population)
{
	if (!population->is_sorted && population->values.count)
		qsort(population->values.items, population->values.count, sizeof(double),
		      compare_values);
	population->is_sorted = true;
}

/* Gives what is wrong with the row, or NULL. */
static const char *add_row(struct population *population, const struct percentile_kind *kind,
			   sqlite3_value **row)
{
	const int type = sqlite3_value_type(row[0]);
	const double value = sqlite3_value_double(row[0]);
	const bool is_median = kind->arguments == 1;
	const double fraction = is_median ? 0.5 : sqlite3_value_double(row[1]) / kind->whole;

	if (!is_median &&
	    (!is_number(sqlite3_value_numeric_type(row[1])) || fraction < 0 || fraction > 1))
		return kind->whole > 1 ? "a second argument from 0 to 100"
				       : "a second argument from 0 to 1";
	if (population->has_fraction && fabs(population->fraction - fraction) > same_fraction)
		return "the same second argument in every row";
	if (!population->has_fraction)
		population->fraction = fraction;
	population->has_fraction = true;
	if (type == SQLITE_NULL)
		return NULL;
	if (!is_number(type) || isinf(value))
		return "finite numbers";
	const size_t count = population->values.count;
	const size_t at = population->is_sorted ? position_of(population, value) : count;

	vec_push(&population->values, value);
	double *place = population->values.items + at;

	memmove(place + 1, place, (count - at) * sizeof(*place));
	*place = value;
	return NULL;
}

static void step(sqlite3_context *context, int count, sqlite3_value **row)
{
	const struct percentile_kind *kind = sqlite3_user_data(context);
	struct population *population = sqlite3_aggregate_context(context, sizeof(*population));
	const char *need = population ? add_row(population, kind, row) : NULL;

	(void)count;
	if (need) {
		AUTO_FREE char *message = xasprintf("%s() needs %s", kind->name, need);

		sqlite3_result_error(context, message, -1);
	}
}

/* A row leaves the window. */
static void step_back(sqlite3_context *context, int count, sqlite3_value **row)
{
	struct population *population = sqlite3_aggregate_context(context, 0);

	(void)count;
	if (!population || sqlite3_value_type(row[0]) == SQLITE_NULL)
		return;
	put_in_order(population);
	const size_t at = position_of(population, sqlite3_value_double(row[0]));
	double *values = population->values.items;

	if (at < population->values.count)
		memmove(values + at, values + at + 1,
			(--population->values.count - at) * sizeof(*values));
}

static void give_value(sqlite3_context *context)
{
	const struct percentile_kind *kind = sqlite3_user_data(context);
	struct population *population = sqlite3_aggregate_context(context, 0);

	if (!population || !population->values.count)
		return;
	put_in_order(population);
	const double rank = population->fraction * (double)(population->values.count - 1);
	const double *below = population->values.items + (size_t)rank;
	const double beyond = kind->is_discrete ? 0 : rank - (double)(size_t)rank;

	sqlite3_result_double(context,
			      beyond > 0 ? below[0] + (below[1] - below[0]) * beyond : *below);
}

static void finish(sqlite3_context *context)
{
	struct population *population = sqlite3_aggregate_context(context, 0);

	give_value(context);
	if (population)
		vec_free(&population->values);
}

void db_define_percentiles(sqlite3 *db)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		sqlite3_create_window_function(
			db, kinds[i].name, kinds[i].arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
			(void *)&kinds[i], step, finish, give_value, step_back, NULL);
}
