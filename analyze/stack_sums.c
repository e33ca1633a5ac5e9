#include "analyze/stack_sums.h"

#include "base/table.h"
#include "base/text.h"
#include "base/vec.h"
#include "formats/db/statement.h"

#include <inttypes.h>

enum {
	BLOCK_NODES = 64, /* read together: a statement for each node costs far more than its row */
};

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
	int64_t function_id, parent_id;
	uint32_t parent, sum; /* these two are set by link_node() */
	bool exists, is_linked;
};

struct stack_sums {
	bool is_by_call;
	sqlite3_stmt *block_rows, *name_row;
	struct table first_node_of_block, sum_of_function, sum_of_key;
	VEC(struct node) nodes;
	VEC(struct sum) sums;
	uint64_t walks;
};

static bool start(struct stack_sums *state, sqlite3 *db, const char *by, struct error *err)
{
	AUTO_FREE char *name_sql =
		xasprintf("SELECT %s FROM function WHERE id = ?",
			  strcmp(by, "dso") == 0 ? "dso" : "json_array(name, dso, linkage_name)");

	state->is_by_call = strcmp(by, "call") == 0;
	state->name_row = db_prepare(db, name_sql, err);
	if (state->name_row)
		state->block_rows = db_prepare(
			db, "SELECT id, parent_id, function_id FROM stack WHERE id BETWEEN ? AND ?",
			err);
	return state->block_rows;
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

/* What shares a row in the report shares a sum, so that no stack counts twice in that row. */
static bool find_sum_by_name(struct stack_sums *state, struct node *node, struct error *err)
{
	sqlite3_stmt *row = state->name_row;

	node->sum = table_get(&state->sum_of_function, KEY(node->function_id, 0));
	if (node->sum)
		return true;
	sqlite3_bind_int64(row, 1, node->function_id);
	const char *name = db_next_row(row) ? db_column_text(row, 0) : "";

	node->sum = intern_sum(state, key_of_text(name, 0), node->function_id, 0);
	table_put(&state->sum_of_function, KEY(node->function_id, 0), node->sum);
	return db_ended_well(row, err);
}

static bool read_block(struct stack_sums *state, int64_t first_id, struct error *err)
{
	sqlite3_stmt *rows = state->block_rows;
	const size_t first = state->nodes.count;

	for (size_t i = 0; i < BLOCK_NODES; i++)
		vec_push(&state->nodes, { 0 });
	table_put(&state->first_node_of_block, KEY(first_id, 0), (uint32_t)first + 1);
	sqlite3_bind_int64(rows, 1, first_id);
	sqlite3_bind_int64(rows, 2, first_id + (BLOCK_NODES - 1));
	while (db_next_row(rows))
		state->nodes.items[first + (uint64_t)sqlite3_column_int64(rows, 0) % BLOCK_NODES] =
			(struct node){ .parent_id = sqlite3_column_int64(rows, 1),
				       .function_id = sqlite3_column_int64(rows, 2),
				       .exists = true };
	return db_ended_well(rows, err);
}

/* May move `nodes`. */
static bool find_node(struct stack_sums *state, int64_t id, uint32_t *index, struct error *err)
{
	const uint32_t place = (uint64_t)id % BLOCK_NODES;
	const struct key block = KEY(id - place, 0);

	if (!table_get(&state->first_node_of_block, block) && !read_block(state, id - place, err))
		return false;
	*index = table_get(&state->first_node_of_block, block) + place;
	return state->nodes.items[*index - 1].exists ||
	       fail(err, "the database is damaged: a stack is missing");
}

static bool link_node(struct stack_sums *state, uint32_t index, struct error *err)
{
	const int64_t parent_id = state->nodes.items[index - 1].parent_id;
	uint32_t parent = 0;

	if (parent_id && !find_node(state, parent_id, &parent, err))
		return false;
	struct node *node = &state->nodes.items[index - 1];

	node->parent = parent;
	node->is_linked = true;
	if (!state->is_by_call)
		return find_sum_by_name(state, node, err);
	if (parent) {
		const int64_t caller_id = state->nodes.items[parent - 1].function_id;

		node->sum = intern_sum(state, KEY(node->function_id, caller_id), node->function_id,
				       caller_id);
	}
	return true;
}

static bool walk(struct stack_sums *state, uint32_t leaf, uint64_t weight, uint64_t samples,
		 struct error *err)
{
	size_t steps = 0;

	state->walks++;
	for (uint32_t at = leaf; at; at = state->nodes.items[at - 1].parent) {
		if (++steps > state->nodes.count)
			return fail(err, "the database is damaged: a stack is its own caller");
		if (!state->nodes.items[at - 1].is_linked && !link_node(state, at, err))
			return false;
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
	return true;
}

static void add_stack(sqlite3_context *context, int count __attribute__((unused)),
		      sqlite3_value **values)
{
	struct stack_sums *state = sqlite3_aggregate_context(context, sizeof(*state));
	const char *by = (const char *)sqlite3_value_text(values[ARGUMENT_BY]);
	struct error err;
	uint32_t leaf;

	if (!state || !by)
		alloc_exhausted();
	if ((!state->block_rows && !start(state, sqlite3_context_db_handle(context), by, &err)) ||
	    !find_node(state, sqlite3_value_int64(values[ARGUMENT_STACK_ID]), &leaf, &err) ||
	    !walk(state, leaf, (uint64_t)sqlite3_value_int64(values[ARGUMENT_WEIGHT]),
		  (uint64_t)sqlite3_value_int64(values[ARGUMENT_SAMPLES]), &err))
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
	sqlite3_finalize(state->block_rows);
	sqlite3_finalize(state->name_row);
	table_free(&state->first_node_of_block);
	table_free(&state->sum_of_function);
	table_free(&state->sum_of_key);
	vec_free(&state->nodes);
	vec_free(&state->sums);
}

void stack_sums_register(sqlite3 *db)
{
	sqlite3_create_function(db, "stack_sums", ARGUMENT_COUNT, SQLITE_UTF8 | SQLITE_DIRECTONLY,
				NULL, NULL, add_stack, finish);
}
