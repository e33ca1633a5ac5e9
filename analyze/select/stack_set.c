#include "analyze/select/stack_set.h"

#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(stack_set_functions_sql, "analyze/select/stack_set_functions.sql");

enum {
	BLOCK_ROWS = 64, /* read together: a statement for each row costs far more than the row */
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

enum stack_column {
	STACK_ID,
	STACK_PARENT_ID,
	STACK_FRAME_ID,
};

enum frame_column {
	FRAME_FUNCTION_ID,
	FRAME_IS_INLINED,
	FRAME_OFFSET,
	FRAME_FILE,
	FRAME_LINE,
	FRAME_SYMBOL_OFFSET,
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
	struct set_frame frame = { function, sqlite3_column_int(row, FRAME_IS_INLINED),
				   .file = "" };
	struct key key = KEY(function, frame.is_inlined);

	if (set->detail == FRAMES_BY_PLACE) {
		frame.offset = sqlite3_column_int64(row, FRAME_OFFSET);
		frame.file = db_column_text(row, FRAME_FILE);
		frame.line = sqlite3_column_int64(row, FRAME_LINE);
		frame.has_symbol_offset =
			sqlite3_column_type(row, FRAME_SYMBOL_OFFSET) != SQLITE_NULL;
		frame.symbol_offset = (uint32_t)sqlite3_column_int64(row, FRAME_SYMBOL_OFFSET);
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
	AUTO_FREE char *sql = xasprintf(
		"SELECT function_id, is_inlined%s FROM stack WHERE id = ?",
		detail == FRAMES_BY_PLACE ? ", dso_offset, file, line, symbol_offset" : "");

	set->detail = detail;
	vec_push(&set->binaries, { .name = unknown, .path = unknown, .build_id = "" });
	vec_push(&set->functions,
		 { .name = unknown, .linkage_name = "", .local_to = "", .file = "" });
	vec_push(&set->frames, { .file = "" });
	vec_push(&set->nodes, { 0 });
	vec_push(&set->rows, { 0 });
	if (load_functions(set, selection, err))
		set->frame_row = db_prepare(selection->db, sql, err);
	if (set->frame_row)
		set->block_rows = db_prepare(
			selection->db,
			"SELECT id, parent_id, frame_id FROM stack WHERE id BETWEEN ? AND ?", err);
	return set->block_rows;
}

void stack_set_free(struct stack_set *set)
{
	arena_free(&set->strings);
	vec_free(&set->binaries);
	vec_free(&set->functions);
	vec_free(&set->frames);
	vec_free(&set->nodes);
	vec_free(&set->rows);
	vec_free(&set->climbed);
	sqlite3_finalize(set->frame_row);
	sqlite3_finalize(set->block_rows);
	table_free(&set->binary_by_key);
	table_free(&set->function_by_id);
	table_free(&set->frame_by_key);
	table_free(&set->frame_by_id);
	table_free(&set->first_row_of_block);
}

/* Many rows share a frame, so only the first is asked for its details. */
static bool find_frame(struct stack_set *set, sqlite3_stmt *stack, uint32_t *frame,
		       struct error *err)
{
	const struct key id = key_of_id(stack, STACK_FRAME_ID);
	sqlite3_stmt *row = set->frame_row;

	*frame = table_get(&set->frame_by_id, id);
	if (*frame)
		return true;
	sqlite3_bind_int64(row, 1, sqlite3_column_int64(stack, STACK_ID));
	const uint32_t function = db_next_row(row) ? table_get(&set->function_by_id,
							       key_of_id(row, FRAME_FUNCTION_ID))
						   : 0;

	if (function) {
		*frame = intern_frame(set, row, function);
		table_put(&set->frame_by_id, id, *frame);
	}
	return db_ended_well(row, err);
}

static bool read_block(struct stack_set *set, int64_t first_id, struct error *err)
{
	sqlite3_stmt *rows = set->block_rows;
	const size_t first = set->rows.count;
	bool is_sound = true;

	table_put(&set->first_row_of_block, KEY(first_id, 0), (uint32_t)first);
	(void)vec_slot(&set->rows, first + BLOCK_ROWS - 1);
	sqlite3_bind_int64(rows, 1, first_id);
	sqlite3_bind_int64(rows, 2, first_id + (BLOCK_ROWS - 1));
	while (is_sound && db_next_row(rows)) {
		const uint64_t id = (uint64_t)sqlite3_column_int64(rows, STACK_ID);
		struct set_row *row = &set->rows.items[first + id % BLOCK_ROWS];

		row->parent_id = sqlite3_column_int64(rows, STACK_PARENT_ID);
		is_sound = find_frame(set, rows, &row->frame, err);
	}
	return db_ended_well(rows, err) && is_sound;
}

static int64_t first_id_of_block(int64_t id)
{
	return id - (int64_t)((uint64_t)id % BLOCK_ROWS);
}

/* 0 if its block has not been read. */
static uint32_t known_row(const struct stack_set *set, int64_t id)
{
	const uint32_t first = table_get(&set->first_row_of_block, KEY(first_id_of_block(id), 0));

	return first ? first + (uint64_t)id % BLOCK_ROWS : 0;
}

static bool find_row(struct stack_set *set, int64_t id, uint32_t *row, struct error *err)
{
	*row = known_row(set, id);
	if (*row)
		return true;
	if (!read_block(set, first_id_of_block(id), err))
		return false;
	*row = known_row(set, id);
	return true;
}

static bool refuse_damage(const char *what, struct error *err)
{
	return fail(err, "the database's stacks are damaged (%s); convert the recording again",
		    what);
}

/* Lists the rows that have no node yet, from `*at` upwards. Leaves there the one above, or 0. */
static bool climb(struct stack_set *set, uint32_t *at, struct error *err)
{
	set->climbed.count = 0;
	while (*at && !set->rows.items[*at].node) {
		const struct set_row row = set->rows.items[*at];

		vec_push(&set->climbed, *at);
		*at = 0;
		if (!row.parent_id)
			break;
		if (!find_row(set, row.parent_id, at, err))
			return false;
		if (!set->rows.items[*at].frame)
			return refuse_damage("a stack is missing", err);
		if (set->climbed.count > set->rows.count)
			return refuse_damage("a stack is its own caller", err);
	}
	return true;
}

bool stack_set_look_up(struct stack_set *set, int64_t stack_id, uint32_t *node, struct error *err)
{
	uint32_t at;

	*node = 0;
	if (!find_row(set, stack_id, &at, err))
		return false;
	if (!set->rows.items[at].frame)
		return true;
	if (!climb(set, &at, err))
		return false;
	*node = set->rows.items[at].node;
	while (set->climbed.count) {
		struct set_row *row = &set->rows.items[set->climbed.items[--set->climbed.count]];

		vec_push(&set->nodes, { *node, row->frame });
		*node = row->node = (uint32_t)set->nodes.count - 1;
	}
	return true;
}

bool stack_set_find(struct stack_set *set, int64_t stack_id, uint32_t *node, struct error *err)
{
	return stack_set_look_up(set, stack_id, node, err) &&
	       (*node || refuse_damage("a stack is missing", err));
}

int64_t stack_set_parent_id(const struct stack_set *set, int64_t stack_id)
{
	return set->rows.items[known_row(set, stack_id)].parent_id;
}

bool stack_set_weigh(struct stack_set *set, struct selection *selection, node_weights *weights,
		     struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *stacks = selection_prepare(
		selection, "SELECT stack_id, weight, samples FROM selected_stack", err);
	int64_t total = 0;
	uint32_t node;

	while (stacks && db_next_row(stacks)) {
		const int64_t weight = sqlite3_column_int64(stacks, 1);

		if (__builtin_add_overflow(total, weight, &total)) {
			db_set_overflow(err);
			return false;
		}
		if (!stack_set_find(set, sqlite3_column_int64(stacks, 0), &node, err))
			return false;
		vec_push(weights,
			 { node, (uint64_t)weight, (uint64_t)sqlite3_column_int64(stacks, 2) });
	}
	return stacks && db_ended_well(stacks, err);
}

struct key stack_set_identity(const struct stack_set *set, const struct set_function *function)
{
	struct key key = key_of_text(set->binaries.items[function->binary].name, 0);

	key = key_of_text(function->linkage_name, key.a);
	key = key_of_text(function->local_to, key.a);
	return key_of_text(function->name, key.a);
}
