#include "analyze/select/call_tree.h"

#include "analyze/select/stack_set.h"
#include "formats/db/statement.h"

struct path {
	uint32_t parent;
	int64_t function_id;
	uint64_t self, total, samples, folded;
};

struct call_tree {
	bool is_upwards, has_function;
	double min_percent;
	struct table matches; /* the ids of FUNCTION */
	struct stack_set *set;
	VEC(struct path) paths; /* the first is the parent of the roots */
	struct table path_of_call;
	VEC(struct key) name_of_function;
	VEC(const struct set_function *) stack; /* innermost first */
};

static void call_tree_free(struct call_tree *tree)
{
	table_free(&tree->matches);
	vec_free(&tree->paths);
	table_free(&tree->path_of_call);
	vec_free(&tree->name_of_function);
	vec_free(&tree->stack);
}

static bool read_question(struct call_tree *tree, struct selection *selection, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows =
		selection_prepare(selection,
				  "SELECT :upwards, :min_percent, function_id "
				  "FROM (SELECT 1) LEFT JOIN selected_match",
				  err);

	while (rows && db_next_row(rows)) {
		tree->is_upwards = sqlite3_column_int(rows, 0);
		tree->min_percent = sqlite3_column_double(rows, 1);
		tree->has_function = sqlite3_column_type(rows, 2) != SQLITE_NULL;
		table_put(&tree->matches, KEY(sqlite3_column_int64(rows, 2), 0), 1);
	}
	return rows && db_ended_well(rows, err);
}

static uint32_t follow(struct call_tree *tree, uint32_t parent, const struct set_function *function)
{
	struct key *name = vec_slot(&tree->name_of_function, function - tree->set->functions.items);

	if (!name->a)
		*name = stack_set_identity(tree->set, function);
	const struct key call = KEY(name->a, name->b + parent);
	uint32_t path = table_get(&tree->path_of_call, call);

	if (!path) {
		path = (uint32_t)tree->paths.count;
		vec_push(&tree->paths, { .parent = parent, .function_id = function->id });
		table_put(&tree->path_of_call, call, path);
	}
	return path;
}

static void add_stack(struct call_tree *tree, uint32_t leaf, uint64_t weight, uint64_t samples)
{
	uint32_t at = 0;
	bool is_self = false;

	tree->stack.count = 0;
	for (uint32_t node = leaf; node; node = tree->set->nodes.items[node].parent)
		vec_push(&tree->stack, stack_set_function(tree->set, node));
	for (size_t step = 0; step < tree->stack.count; step++) {
		const size_t level = tree->is_upwards ? step : tree->stack.count - 1 - step;
		const struct set_function *function = tree->stack.items[level];

		if (!at && tree->has_function && !table_get(&tree->matches, KEY(function->id, 0)))
			continue;
		is_self |= level == 0;
		at = follow(tree, at, function);
		struct path *path = &tree->paths.items[at];

		path->self += is_self ? weight : 0;
		path->total += weight;
		path->samples += samples;
	}
	tree->paths.items[0].total += at ? weight : 0;
}

static bool add_stacks(struct call_tree *tree, struct selection *selection, struct error *err)
{
	AUTO(node_weights_free) node_weights weights = { 0 };

	tree->set = selection_stacks(selection, err);
	if (!tree->set || !stack_set_weigh(tree->set, selection, &weights, err))
		return false;
	vec_each(leaf, &weights)
		add_stack(tree, leaf->node, leaf->weight, leaf->samples);
	return true;
}

/* Backwards, so that a path's light children are folded into it before it is written. */
static bool write_paths(struct call_tree *tree, sqlite3 *db, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *insert = db_prepare(
		db, "INSERT INTO selected_call_tree VALUES (?, nullif(?, 0), ?, ?, ?, ?, ?)", err);
	struct path *paths = tree->paths.items;

	for (size_t id = tree->paths.count - 1; insert && id; id--) {
		const struct path *path = &paths[id];
		const uint64_t values[] = { id,		 path->parent, path->function_id,
					    path->self,	 path->total,  path->samples,
					    path->folded };

		if (100.0 * (double)path->total < tree->min_percent * (double)paths[0].total) {
			paths[path->parent].folded += path->total;
			continue;
		}
		for (size_t i = 0; i < COUNT_OF(values); i++)
			sqlite3_bind_int64(insert, (int)i + 1, (int64_t)values[i]);
		if (!db_step_once(insert, err))
			return false;
	}
	return insert;
}

bool call_tree_fill(struct selection *selection, struct error *err)
{
	AUTO(call_tree_free) struct call_tree tree = { 0 };

	vec_push(&tree.paths, { 0 });
	return read_question(&tree, selection, err) && add_stacks(&tree, selection, err) &&
	       db_run(selection->db, "SAVEPOINT tree", err) &&
	       write_paths(&tree, selection->db, err) && db_run(selection->db, "RELEASE tree", err);
}
