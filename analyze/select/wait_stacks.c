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
	struct key names;	   /* a hash of all of them */
	uint32_t scheduler_frames; /* at its inner end */
	bool has_site;		   /* any frame but those */
	const char *function;
};

struct wait_stacks {
	struct stack_set set;
	VEC(struct wait_function) functions;
	VEC(struct wait_node) nodes;
	VEC(int64_t) first_stacks;
	struct table function_by_id, first_by_names;
};

static void wait_stacks_free(struct wait_stacks *w)
{
	stack_set_free(&w->set);
	vec_free(&w->functions);
	vec_free(&w->nodes);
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

static void describe_new_nodes(struct wait_stacks *w)
{
	(void)vec_slot(&w->nodes, 0);
	for (uint32_t at = w->nodes.count; at < w->set.nodes.count; at++) {
		const struct wait_function *function = &w->functions.items[table_get(
			&w->function_by_id, KEY(stack_set_function(&w->set, at)->id, 0))];
		struct wait_node node = w->nodes.items[w->set.nodes.items[at].parent];

		node.names = key_of_bytes(&node.names, sizeof(node.names), function->name_hash);
		node.scheduler_frames = function->is_scheduler ? node.scheduler_frames + 1 : 0;
		node.has_site |= !function->is_scheduler;
		if (!function->is_scheduler && strcmp(function->name, "[unknown]") != 0)
			node.function = function->name;
		vec_push(&w->nodes, node);
	}
}

static int64_t site_of(const struct wait_stacks *w, const struct wait_node *stack, int64_t id)
{
	for (uint32_t i = 0; stack->has_site && i < stack->scheduler_frames; i++)
		id = stack_set_parent_id(&w->set, id);
	return id;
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
		describe_new_nodes(&w);
		const struct wait_node stack = w.nodes.items[leaf];

		sqlite3_bind_int64(insert, 1, id);
		sqlite3_bind_int64(insert, 2, site_of(&w, &stack, id));
		sqlite3_bind_text(insert, 3, stack.function, -1, SQLITE_STATIC);
		sqlite3_bind_int64(insert, 4, first_with_names(&w, stack.names, id));
		if (!db_step_once(insert, err))
			return false;
	}
	return insert && db_ended_well(stacks, err) && db_run(selection->db, "RELEASE waits", err);
}
