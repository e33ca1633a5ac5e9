#include "analyze/select/kept_stacks.h"

#include "analyze/select/stack_set.h"
#include "formats/db/statement.h"

/* A stack's is the highest of its functions'. */
enum verdict {
	VERDICT_ALLOWED = 1,
	VERDICT_FOCUSED,
	VERDICT_IGNORED,
};

struct kept_stacks {
	struct stack_set *set;
	struct table verdict_of_function; /* by id; those that are ignored are not there */
	VEC(uint8_t) verdict_of_node;
};

static void judge_new_nodes(struct kept_stacks *kept)
{
	for (uint32_t node = kept->verdict_of_node.count; node < kept->set->nodes.count; node++) {
		const struct key function = KEY(stack_set_function(kept->set, node)->id, 0);
		const uint8_t own =
			table_get(&kept->verdict_of_function, function) ?: VERDICT_IGNORED;
		const uint8_t above =
			kept->verdict_of_node.items[kept->set->nodes.items[node].parent];

		vec_push(&kept->verdict_of_node, MAX(own, above));
	}
}

static void is_kept_stack(sqlite3_context *context, int count, sqlite3_value **values)
{
	struct kept_stacks *kept = sqlite3_user_data(context);
	uint32_t node = 0;
	struct error err;

	(void)count;
	if (sqlite3_value_type(values[0]) != SQLITE_NULL &&
	    !stack_set_look_up(kept->set, sqlite3_value_int64(values[0]), &node, &err)) {
		sqlite3_result_error(context, err.message, -1);
		return;
	}
	judge_new_nodes(kept);
	sqlite3_result_int(context, kept->verdict_of_node.items[node] == VERDICT_FOCUSED);
}

static void define(sqlite3 *db, struct kept_stacks *kept)
{
	sqlite3_create_function(db, "is_kept_stack", 1, SQLITE_UTF8, kept,
				kept ? is_kept_stack : NULL, NULL, NULL);
}

bool kept_stacks_define(struct selection *selection, struct error *err)
{
	if (selection->kept_stacks)
		return true;
	struct stack_set *set = selection_stacks(selection, err);
	AUTO_FINALIZE sqlite3_stmt *rows =
		set ? selection_prepare(selection,
					"SELECT id, is_focus FROM selected_allowed_function", err)
		    : NULL;

	if (!rows)
		return false;
	struct kept_stacks *kept = selection->kept_stacks = xcalloc(1, sizeof(*kept));

	kept->set = set;
	vec_push(&kept->verdict_of_node, VERDICT_ALLOWED);
	define(selection->db, kept);
	while (db_next_row(rows))
		table_put(&kept->verdict_of_function, KEY(sqlite3_column_int64(rows, 0), 0),
			  sqlite3_column_int(rows, 1) ? VERDICT_FOCUSED : VERDICT_ALLOWED);
	return db_ended_well(rows, err);
}

void kept_stacks_free(struct selection *selection)
{
	struct kept_stacks *kept = selection->kept_stacks;

	if (!kept)
		return;
	define(selection->db, NULL);
	table_free(&kept->verdict_of_function);
	vec_free(&kept->verdict_of_node);
	free(kept);
}
