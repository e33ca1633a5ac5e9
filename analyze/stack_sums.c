#include "analyze/stack_sums.h"

#include "base/table.h"
#include "base/text.h"
#include "base/vec.h"
#include "formats/db/statement.h"

#include <inttypes.h>

enum argument {
	ARGUMENT_BY,
	ARGUMENT_STACK_ID,
	ARGUMENT_WEIGHT,
	ARGUMENT_SAMPLES,
	ARGUMENT_COUNT,
};

struct sum {
	int64_t function_id, caller_id;
	uint64_t self, total, self_samples, total_samples;
	uint64_t last_walk; /* so that a stack counts once, however often it comes by */
};

/* Indexes count from 1, and 0 is none. */
struct node {
	int64_t function_id;
	uint32_t parent, sum;
};

struct stack_sums {
	bool is_by_dso, is_by_call;
	sqlite3_stmt *lookup;
	struct table node_of_id, sum_of_key;
	VEC(struct node) nodes;
	VEC(struct sum) sums;
	uint64_t walks;
};

static bool start(struct stack_sums *state, sqlite3 *db, const char *by, struct error *err)
{
	state->is_by_dso = strcmp(by, "dso") == 0;
	state->is_by_call = strcmp(by, "call") == 0;
	AUTO_FREE char *sql = xasprintf("SELECT parent_id, function_id%s FROM stack WHERE id = ?",
					state->is_by_dso ? ", dso" : "");

	state->lookup = db_prepare(db, sql, err);
	return state->lookup;
}

static uint32_t intern_sum(struct stack_sums *state, struct key key, int64_t function_id,
			   int64_t caller_id)
{
	uint32_t index = table_get(&state->sum_of_key, key);

	if (!index) {
		vec_push(&state->sums, { .function_id = function_id, .caller_id = caller_id });
		index = (uint32_t)state->sums.count;
		table_put(&state->sum_of_key, key, index);
	}
	return index;
}

/* Adds the node `*id` without its parent, and moves `*id` on to that. */
static bool read_node(struct stack_sums *state, int64_t *id, struct error *err)
{
	sqlite3_stmt *row = state->lookup;

	sqlite3_bind_int64(row, 1, *id);
	if (!db_next_row(row))
		return db_ended_well(row, err) &&
		       fail(err, "the database is damaged: a stack is missing");
	const int64_t function_id = sqlite3_column_int64(row, 1);
	const struct key key =
		state->is_by_dso ? key_of_text(db_column_text(row, 2), 0) : KEY(function_id, 0);

	vec_push(&state->nodes,
		 { .function_id = function_id,
		   .sum = state->is_by_call ? 0 : intern_sum(state, key, function_id, 0) });
	table_put(&state->node_of_id, KEY(*id, 0), (uint32_t)state->nodes.count);
	*id = sqlite3_column_int64(row, 0);
	return db_ended_well(row, err);
}

static void set_parent(struct stack_sums *state, struct node *node, uint32_t parent)
{
	const int64_t caller_id = state->nodes.items[parent - 1].function_id;

	node->parent = parent;
	if (state->is_by_call)
		node->sum = intern_sum(state, KEY(node->function_id, caller_id), node->function_id,
				       caller_id);
}

/* Reads from `id` towards the root, as far as the first node that is known. */
static bool read_path(struct stack_sums *state, int64_t id, struct error *err)
{
	const size_t known_count = state->nodes.count;

	while (id) {
		const uint32_t known = table_get(&state->node_of_id, KEY(id, 0));
		const size_t child = state->nodes.count;

		if (known > known_count)
			return fail(err, "the database is damaged: a stack is its own caller");
		if (!known && !read_node(state, &id, err))
			return false;
		if (child > known_count)
			set_parent(state, &state->nodes.items[child - 1],
				   known ?: (uint32_t)child + 1);
		if (known)
			break;
	}
	return true;
}

static void walk(struct stack_sums *state, uint32_t leaf, uint64_t weight, uint64_t samples)
{
	state->walks++;
	for (uint32_t at = leaf; at; at = state->nodes.items[at - 1].parent) {
		const uint32_t index = state->nodes.items[at - 1].sum;

		if (!index || state->sums.items[index - 1].last_walk == state->walks)
			continue;
		struct sum *sum = &state->sums.items[index - 1];

		sum->last_walk = state->walks;
		sum->total += weight;
		sum->total_samples += samples;
		if (at == leaf) {
			sum->self += weight;
			sum->self_samples += samples;
		}
	}
}

static void add_stack(sqlite3_context *context, int count __attribute__((unused)),
		      sqlite3_value **values)
{
	struct stack_sums *state = sqlite3_aggregate_context(context, sizeof(*state));
	const char *by = (const char *)sqlite3_value_text(values[ARGUMENT_BY]);
	const int64_t id = sqlite3_value_int64(values[ARGUMENT_STACK_ID]);
	struct error err;

	if (!state || !by)
		alloc_exhausted();
	if ((state->lookup || start(state, sqlite3_context_db_handle(context), by, &err)) &&
	    read_path(state, id, &err))
		walk(state, table_get(&state->node_of_id, KEY(id, 0)),
		     (uint64_t)sqlite3_value_int64(values[ARGUMENT_WEIGHT]),
		     (uint64_t)sqlite3_value_int64(values[ARGUMENT_SAMPLES]));
	else
		sqlite3_result_error(context, err.message, -1);
}

static void finish(sqlite3_context *context)
{
	struct stack_sums *state = sqlite3_aggregate_context(context, sizeof(*state));
	struct text json = { 0 };

	if (!state)
		alloc_exhausted();
	text_add_char(&json, '[');
	vec_each(sum, &state->sums)
		text_printf(&json,
			    "%s[%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRIu64
			    ",%" PRIu64 "]",
			    sum == state->sums.items ? "" : ",", sum->function_id, sum->caller_id,
			    (int64_t)sum->self, (int64_t)sum->total, sum->self_samples,
			    sum->total_samples);
	text_add_char(&json, ']');
	sqlite3_result_text64(context, json.chars, json.length, free, SQLITE_UTF8);
	sqlite3_finalize(state->lookup);
	table_free(&state->node_of_id);
	table_free(&state->sum_of_key);
	vec_free(&state->nodes);
	vec_free(&state->sums);
}

void stack_sums_register(sqlite3 *db)
{
	sqlite3_create_function(db, "stack_sums", ARGUMENT_COUNT, SQLITE_UTF8 | SQLITE_DIRECTONLY,
				NULL, NULL, add_stack, finish);
}
