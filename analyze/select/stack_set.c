#include "analyze/select/stack_set.h"

#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(stack_set_functions_sql, "analyze/select/stack_set_functions.sql");

enum {
	BLOCK_NODES = 64, /* read together: a statement for each node costs far more than its row */
};

static const char unknown[] = "[unknown]";

enum function_column {
	FUNCTION_ID,
	FUNCTION_NAME,
	FUNCTION_LINKAGE_NAME,
	FUNCTION_LOCAL_TO,
	FUNCTION_FILE,
	FUNCTION_LINE,
	BINARY_NAME,
	BINARY_PATH,
	BINARY_BUILD_ID,
	BINARY_LINK_BIAS,
	BINARY_IS_KERNEL,
};

enum node_column {
	NODE_ID,
	NODE_PARENT_ID,
	NODE_DEPTH,
	NODE_FUNCTION_ID,
	NODE_IS_INLINED,
	NODE_OFFSET,
	NODE_FILE,
	NODE_LINE,
};

static const char *keep_text(struct stack_set *set, sqlite3_stmt *row, int column)
{
	return arena_strdup(&set->strings, db_column_text(row, column));
}

static struct key key_of_id(sqlite3_stmt *row, int column)
{
	return KEY(sqlite3_column_int64(row, column), 0);
}

static uint32_t intern_binary(struct stack_set *set, sqlite3_stmt *row)
{
	const struct key key = key_of_text(db_column_text(row, BINARY_PATH),
					   key_of_text(db_column_text(row, BINARY_BUILD_ID), 0).a);
	uint32_t binary = table_get(&set->binary_by_key, key);

	if (binary)
		return binary;
	binary = set->binaries.count;
	vec_push(&set->binaries, (struct set_binary){ keep_text(set, row, BINARY_NAME),
						      keep_text(set, row, BINARY_PATH),
						      keep_text(set, row, BINARY_BUILD_ID),
						      sqlite3_column_int64(row, BINARY_LINK_BIAS),
						      sqlite3_column_int(row, BINARY_IS_KERNEL) });
	table_put(&set->binary_by_key, key, binary);
	return binary;
}

static bool load_functions(struct stack_set *set, struct selection *selection, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows =
		selection_prepare(selection, stack_set_functions_sql, err);

	if (!rows)
		return false;
	while (db_next_row(rows)) {
		table_put(&set->function_by_id, key_of_id(rows, FUNCTION_ID), set->functions.count);
		vec_push(&set->functions,
			 (struct set_function){ keep_text(set, rows, FUNCTION_NAME),
						keep_text(set, rows, FUNCTION_LINKAGE_NAME),
						keep_text(set, rows, FUNCTION_LOCAL_TO),
						intern_binary(set, rows),
						sqlite3_column_int64(rows, FUNCTION_ID),
						keep_text(set, rows, FUNCTION_FILE),
						sqlite3_column_int64(rows, FUNCTION_LINE) });
	}
	return db_ended_well(rows, err);
}

static uint32_t intern_frame(struct stack_set *set, sqlite3_stmt *row, uint32_t function)
{
	struct set_frame frame = { function, sqlite3_column_int(row, NODE_IS_INLINED), .file = "" };
	struct key key = KEY(function, frame.is_inlined);

	if (set->detail == FRAMES_BY_PLACE) {
		frame.offset = sqlite3_column_int64(row, NODE_OFFSET);
		frame.file = db_column_text(row, NODE_FILE);
		frame.line = sqlite3_column_int64(row, NODE_LINE);
		const uint64_t fields[] = { key.a, key.b, frame.offset, frame.line };

		key = key_of_bytes(fields, sizeof(fields), key_of_text(frame.file, 0).a);
	}
	uint32_t found = table_get(&set->frame_by_key, key);

	if (found)
		return found;
	found = set->frames.count;
	frame.file = arena_strdup(&set->strings, frame.file);
	vec_push(&set->frames, frame);
	table_put(&set->frame_by_key, key, found);
	return found;
}

bool stack_set_open(struct stack_set *set, struct selection *selection, enum frame_detail detail,
		    struct error *err)
{
	AUTO_FREE char *sql =
		xasprintf("SELECT id, parent_id, depth, function_id, is_inlined%s "
			  "FROM stack WHERE id BETWEEN ? AND ?",
			  detail == FRAMES_BY_PLACE ? ", dso_offset, file, line" : "");

	set->detail = detail;
	vec_push(&set->binaries, { .name = unknown, .path = unknown, .build_id = "" });
	vec_push(&set->functions,
		 { .name = unknown, .linkage_name = "", .local_to = "", .file = "" });
	vec_push(&set->frames, { .file = "" });
	vec_push(&set->nodes, { 0 });
	vec_push(&set->links, { 0 });
	if (load_functions(set, selection, err))
		set->block_rows = db_prepare(selection->db, sql, err);
	return set->block_rows;
}

void stack_set_free(struct stack_set *set)
{
	arena_free(&set->strings);
	vec_free(&set->binaries);
	vec_free(&set->functions);
	vec_free(&set->frames);
	vec_free(&set->nodes);
	vec_free(&set->links);
	sqlite3_finalize(set->block_rows);
	table_free(&set->binary_by_key);
	table_free(&set->function_by_id);
	table_free(&set->frame_by_key);
	table_free(&set->first_node_of_block);
}

static bool read_block(struct stack_set *set, int64_t first_id, struct error *err)
{
	sqlite3_stmt *rows = set->block_rows;
	const size_t first = set->nodes.count;

	table_put(&set->first_node_of_block, KEY(first_id, 0), (uint32_t)first);
	(void)vec_slot(&set->nodes, first + BLOCK_NODES - 1);
	(void)vec_slot(&set->links, first + BLOCK_NODES - 1);
	sqlite3_bind_int64(rows, 1, first_id);
	sqlite3_bind_int64(rows, 2, first_id + (BLOCK_NODES - 1));
	while (db_next_row(rows)) {
		const size_t at =
			first + (uint64_t)sqlite3_column_int64(rows, NODE_ID) % BLOCK_NODES;
		const uint32_t function =
			table_get(&set->function_by_id, key_of_id(rows, NODE_FUNCTION_ID));

		if (!function) /* of another recording */
			continue;
		set->nodes.items[at].frame = intern_frame(set, rows, function);
		set->links.items[at] =
			(struct set_link){ sqlite3_column_int64(rows, NODE_PARENT_ID),
					   (uint32_t)sqlite3_column_int64(rows, NODE_DEPTH),
					   .exists = true };
	}
	return db_ended_well(rows, err);
}

static bool refuse_damage(const char *what, struct error *err)
{
	return fail(err, "the database's stacks are damaged (%s); convert the recording again",
		    what);
}

static bool find_node(struct stack_set *set, int64_t id, uint32_t *node, struct error *err)
{
	const uint32_t place = (uint64_t)id % BLOCK_NODES;
	const struct key block = KEY(id - place, 0);

	if (!table_get(&set->first_node_of_block, block) && !read_block(set, id - place, err))
		return false;
	*node = table_get(&set->first_node_of_block, block) + place;
	return set->links.items[*node].exists || refuse_damage("a stack is missing", err);
}

bool stack_set_find(struct stack_set *set, int64_t stack_id, uint32_t *node, struct error *err)
{
	if (!find_node(set, stack_id, node, err))
		return false;
	for (uint32_t at = *node, parent; !set->links.items[at].is_followed; at = parent) {
		const struct set_link link = set->links.items[at];

		if (!link.depth && !link.parent_id)
			break;
		if (!find_node(set, link.parent_id, &parent, err))
			return false;
		if (set->links.items[parent].depth >= link.depth)
			return refuse_damage("a stack is its own caller", err);
		set->nodes.items[at].parent = parent;
		set->links.items[at].is_followed = true;
	}
	return true;
}

struct key stack_set_identity(const struct stack_set *set, const struct set_function *function)
{
	struct key key = key_of_text(set->binaries.items[function->binary].name, 0);

	key = key_of_text(function->linkage_name, key.a);
	key = key_of_text(function->local_to, key.a);
	return key_of_text(function->name, key.a);
}
