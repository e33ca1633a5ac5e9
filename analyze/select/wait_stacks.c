#include "analyze/select/wait_stacks.h"

#include "analyze/select/stack_set.h"
#include "formats/db/statement.h"

struct wait_function {
	const char *name;
	uint64_t name_hash;
	bool is_scheduler;
};

/* What is known of the stack that ends at a node. */
struct wait_node {
	struct key names; /* a hash of all of them */
	int64_t site_id;
	const char *function;
	bool is_known;
};

struct unknown_node {
	uint32_t node;
	int64_t id;
};

struct wait_stacks {
	struct stack_set set;
	VEC(struct wait_function) functions;
	VEC(struct wait_node) nodes;
	VEC(struct unknown_node) unknown;
	VEC(int64_t) first_stacks;
	struct table function_by_id, first_by_names;
};

static void wait_stacks_free(struct wait_stacks *w)
{
	stack_set_free(&w->set);
	vec_free(&w->functions);
	vec_free(&w->nodes);
	vec_free(&w->unknown);
	vec_free(&w->first_stacks);
	table_free(&w->function_by_id);
	table_free(&w->first_by_names);
}

static bool read_functions(struct wait_stacks *w, struct selection *selection, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(
		selection, "SELECT id, name, is_scheduler FROM selected_wait_function", err);

	vec_push(&w->functions, { .name = "[unknown]" });
	while (rows && db_next_row(rows)) {
		const char *name = arena_strdup(&w->set.strings, db_column_text(rows, 1));
		const bool is_scheduler = sqlite3_column_int(rows, 2);

		table_put(&w->function_by_id, KEY(sqlite3_column_int64(rows, 0), 0),
			  (uint32_t)w->functions.count);
		vec_push(&w->functions, { name, key_of_text(name, is_scheduler).a, is_scheduler });
	}
	return rows && db_ended_well(rows, err);
}

/* Climbs to the first node that is known, and works back down from it. */
static struct wait_node describe(struct wait_stacks *w, uint32_t leaf, int64_t id)
{
	uint32_t at = leaf;

	(void)vec_slot(&w->nodes, w->set.nodes.count);
	for (; at && !w->nodes.items[at].is_known; at = w->set.nodes.items[at].parent) {
		vec_push(&w->unknown, { at, id });
		id = w->set.links.items[at].parent_id;
	}
	struct wait_node known = w->nodes.items[at];

	while (w->unknown.count) {
		const struct unknown_node next = w->unknown.items[--w->unknown.count];
		const struct wait_function *function = &w->functions.items[table_get(
			&w->function_by_id, KEY(stack_set_function(&w->set, next.node)->id, 0))];

		known.names = key_of_bytes(&known.names, sizeof(known.names), function->name_hash);
		if (!function->is_scheduler) {
			known.site_id = next.id;
			if (strcmp(function->name, "[unknown]") != 0)
				known.function = function->name;
		}
		known.is_known = true;
		w->nodes.items[next.node] = known;
	}
	return known;
}

static int64_t first_with_names(struct wait_stacks *w, struct key names, int64_t id)
{
	if (!table_get(&w->first_by_names, names)) {
		vec_push(&w->first_stacks, id);
		table_put(&w->first_by_names, names, (uint32_t)w->first_stacks.count);
	}
	return w->first_stacks.items[table_get(&w->first_by_names, names) - 1];
}

bool wait_stacks_fill(struct selection *selection, const char *name, struct error *err)
{
	AUTO_FREE char *table = xasprintf("selected_%s", name);
	AUTO(wait_stacks_free) struct wait_stacks w = { 0 };

	if (!stack_set_open(&w.set, selection, FRAMES_BY_FUNCTION, err) ||
	    !read_functions(&w, selection, err) || !db_run(selection->db, "SAVEPOINT waits", err))
		return false;
	AUTO_FINALIZE sqlite3_stmt *stacks = selection_prepare(
		selection, "SELECT id FROM selected_waited_stack ORDER BY id", err);
	AUTO_FINALIZE sqlite3_stmt *insert =
		stacks ? db_prepare_insert(selection->db, table, 4, err) : NULL;

	while (insert && db_next_row(stacks)) {
		const int64_t id = sqlite3_column_int64(stacks, 0);
		uint32_t leaf;

		if (!stack_set_find(&w.set, id, &leaf, err))
			return false;
		const struct wait_node stack = describe(&w, leaf, id);

		sqlite3_bind_int64(insert, 1, id);
		sqlite3_bind_int64(insert, 2, stack.site_id ?: id);
		sqlite3_bind_text(insert, 3, stack.function, -1, SQLITE_STATIC);
		sqlite3_bind_int64(insert, 4, first_with_names(&w, stack.names, id));
		if (!db_step_once(insert, err))
			return false;
	}
	return insert && db_ended_well(stacks, err) && db_run(selection->db, "RELEASE waits", err);
}
