#include "analyze/select/stack_sums.h"

#include "analyze/select/call_tree.h"
#include "analyze/select/stack_set.h"
#include "formats/db/statement.h"

enum grouping {
	BY_FUNCTION,
	BY_BINARY,
	BY_CALL,
	BY_PATH,
	GROUPING_COUNT,
};

struct sum {
	int64_t function_id, caller_id;
	uint64_t self, total, self_samples, total_samples;
	uint64_t last_walk; /* so that a stack counts once, however often it comes by */
};

struct stack_sums {
	enum grouping grouping;
	struct stack_set *set;
	VEC(struct sum) sums;
	/* These three hold 1 more than a position in `sums`, or 0 until it is needed. */
	VEC(uint32_t) sum_of_node, sum_of_function;
	struct table sum_of_key;
	uint64_t walks;
};

static void stack_sums_free(struct stack_sums *state)
{
	vec_free(&state->sums);
	vec_free(&state->sum_of_node);
	vec_free(&state->sum_of_function);
	table_free(&state->sum_of_key);
}

static enum grouping grouping_of(const char *name)
{
	static const char *const names[] = { "function", "binary", "call", "call_tree" };
	enum grouping grouping = BY_FUNCTION;

	while (grouping < GROUPING_COUNT && strcmp(names[grouping], name) != 0)
		grouping++;
	return grouping;
}

bool stack_sums_can_fill(const char *name)
{
	return grouping_of(name) < GROUPING_COUNT;
}

static uint32_t intern_sum(struct stack_sums *state, struct key key, int64_t function_id,
			   int64_t caller_id)
{
	uint32_t number = table_get(&state->sum_of_key, key);

	if (!number) {
		vec_push(&state->sums, { .function_id = function_id, .caller_id = caller_id });
		number = (uint32_t)state->sums.count;
		table_put(&state->sum_of_key, key, number);
	}
	return number;
}

/* What shares a row in the report shares a sum, so that no stack counts twice in that row. */
static uint32_t find_sum(struct stack_sums *state, uint32_t node)
{
	const struct stack_set *set = state->set;
	const struct set_function *function = stack_set_function(set, node);

	if (state->grouping == BY_CALL) {
		const int64_t caller = stack_set_function(set, set->nodes.items[node].parent)->id;

		return intern_sum(state, KEY(function->id, caller), function->id, caller);
	}
	uint32_t *known = vec_slot(&state->sum_of_function, function - set->functions.items);

	if (!*known) {
		const struct key key =
			state->grouping == BY_FUNCTION
				? stack_set_identity(set, function)
				: key_of_text(set->binaries.items[function->binary].name, 0);

		*known = intern_sum(state, key, function->id, 0);
	}
	return *known;
}

static void walk(struct stack_sums *state, uint32_t leaf, uint64_t weight, uint64_t samples)
{
	state->walks++;
	for (uint32_t at = leaf; at; at = state->set->nodes.items[at].parent) {
		uint32_t *number = vec_slot(&state->sum_of_node, at);

		if (!*number)
			*number = find_sum(state, at);
		struct sum *sum = vec_slot(&state->sums, *number - 1);

		if (sum->last_walk == state->walks)
			continue;
		sum->last_walk = state->walks;
		sum->total += weight;
		sum->total_samples += samples;
		if (at == leaf) {
			sum->self += weight;
			sum->self_samples += samples;
		}
	}
}

static bool walk_all(struct stack_sums *state, struct selection *selection, struct error *err)
{
	AUTO(node_weights_free) node_weights weights = { 0 };

	state->set = selection_stacks(selection, err);
	if (!state->set || !stack_set_weigh(state->set, selection, &weights, err))
		return false;
	vec_each(leaf, &weights)
		walk(state, leaf->node, leaf->weight, leaf->samples);
	return true;
}

bool stack_sums_fill(struct selection *selection, const char *name, struct error *err)
{
	static const char *const columns[] = {
		[BY_FUNCTION] = "?1, ?3, ?4, ?5, ?6",
		[BY_BINARY] = "(SELECT dso FROM function WHERE id = ?1), ?3, ?4, ?5, ?6",
		[BY_CALL] = "?2, ?1, ?4, ?6",
	};
	AUTO(stack_sums_free) struct stack_sums state = { .grouping = grouping_of(name) };

	if (state.grouping == BY_PATH)
		return call_tree_fill(selection, err);
	AUTO_FREE char *sql =
		xasprintf("INSERT INTO selected_%s VALUES (%s)", name, columns[state.grouping]);

	if (!walk_all(&state, selection, err) || !db_run(selection->db, "SAVEPOINT sums", err))
		return false;
	AUTO_FINALIZE sqlite3_stmt *insert = db_prepare(selection->db, sql, err);

	if (!insert)
		return false;
	vec_each(sum, &state.sums) {
		const uint64_t values[] = {
			sum->function_id, sum->caller_id,    sum->self,
			sum->total,	  sum->self_samples, sum->total_samples
		};

		for (size_t i = 0; i < COUNT_OF(values); i++)
			sqlite3_bind_int64(insert, (int)i + 1, (int64_t)values[i]);
		/* A root has no caller. */
		if ((state.grouping != BY_CALL || sum->caller_id) && !db_step_once(insert, err))
			return false;
	}
	return db_run(selection->db, "RELEASE sums", err);
}
