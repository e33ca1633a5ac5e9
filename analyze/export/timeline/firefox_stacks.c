#include "analyze/export/timeline/firefox_stacks.h"

#include "analyze/export/json.h"

enum {
	NONE = -1,
};

/* A column with a constant has no cell. */
struct column {
	const char *name, *constant;
};

struct source_row {
	int64_t file;
};

struct resource_row {
	int64_t name;
};

struct function_row {
	int64_t name, resource, source, line;
};

struct frame_row {
	int64_t function, line, inline_depth, category;
};

struct stack_row {
	int64_t frame, prefix;
};

static const struct column source_columns[] = { { "filename", NULL }, { "id", "null" }, { 0 } };
static const struct column resource_columns[] = {
	{ "name", NULL },  { "type", "1" }, /* a library */
	{ "lib", "null" }, { "host", "null" }, { 0 },
};
static const struct column function_columns[] = {
	{ "name", NULL },
	{ "resource", NULL },
	{ "source", NULL },
	{ "lineNumber", NULL },
	{ "columnNumber", "null" },
	{ "isJS", "false" },
	{ "relevantForJS", "false" },
	{ 0 },
};
static const struct column frame_columns[] = {
	{ "func", NULL },	    { "line", NULL },
	{ "inlineDepth", NULL },    { "category", NULL },
	{ "subcategory", "0" },	    { "address", "-1" },
	{ "nativeSymbol", "null" }, { "innerWindowID", "0" },
	{ "column", "null" },	    { 0 },
};
static const struct column stack_columns[] = { { "frame", NULL }, { "prefix", NULL }, { 0 } };

static void rows_free(struct firefox_table *table)
{
	vec_free(&table->cells);
	table_free(&table->row_by_key);
}

void firefox_stacks_free(struct firefox_stacks *stacks)
{
	text_free(&stacks->strings);
	table_free(&stacks->string_by_text);
	rows_free(&stacks->sources);
	rows_free(&stacks->resources);
	rows_free(&stacks->functions);
	rows_free(&stacks->frames);
	rows_free(&stacks->stacks);
	vec_free(&stacks->stack_of_node);
	vec_free(&stacks->path);
}

uint32_t firefox_string(struct firefox_stacks *stacks, const char *string)
{
	const struct key key = key_of_text(string, 0);

	if (!table_get(&stacks->string_by_text, key)) {
		json_add_string(&stacks->strings, string);
		table_put(&stacks->string_by_text, key, stacks->string_by_text.count + 1);
	}
	return table_get(&stacks->string_by_text, key) - 1;
}

static uint32_t intern(struct firefox_table *table, const void *row, size_t size)
{
	const struct key key = key_of_bytes(row, size, 0);

	if (!table_get(&table->row_by_key, key)) {
		vec_reserve(&table->cells, table->cells.count + size / sizeof(int64_t));
		memcpy(table->cells.items + table->cells.count, row, size);
		table->cells.count += size / sizeof(int64_t);
		table_put(&table->row_by_key, key, table->row_by_key.count + 1);
	}
	return table_get(&table->row_by_key, key) - 1;
}

/* The profiler keeps the file with the function, so a line in another file is left out. */
static uint32_t frame_of(struct firefox_stacks *stacks, const struct stack_set *set, uint32_t node)
{
	const struct set_frame *frame = &set->frames.items[set->nodes.items[node].frame];
	const struct set_function *function = &set->functions.items[frame->function];
	const struct set_binary *binary = &set->binaries.items[function->binary];
	const char *file = *function->file ? function->file : frame->file;
	const struct source_row source = { firefox_string(stacks, file) };
	const struct resource_row resource = { firefox_string(stacks, binary->name) };
	const struct function_row function_row = {
		firefox_string(stacks, function->name),
		intern(&stacks->resources, &resource, sizeof(resource)),
		*file ? (int64_t)intern(&stacks->sources, &source, sizeof(source)) : NONE,
		function->line ?: NONE,
	};
	struct frame_row row = {
		.function = intern(&stacks->functions, &function_row, sizeof(function_row)),
		.line = frame->line && strcmp(file, frame->file) == 0 ? frame->line : NONE,
		.category = !node		? CATEGORY_OTHER
			    : binary->is_kernel ? CATEGORY_KERNEL
						: CATEGORY_USER,
	};

	for (; set->frames.items[set->nodes.items[node].frame].is_inlined;
	     node = set->nodes.items[node].parent)
		row.inline_depth++;
	return intern(&stacks->frames, &row, sizeof(row));
}

uint32_t firefox_stack(struct firefox_stacks *stacks, const struct stack_set *set, uint32_t node)
{
	(void)vec_slot(&stacks->stack_of_node, set->nodes.count);
	uint32_t *known = stacks->stack_of_node.items;

	/* A stack must come after its prefix. */
	for (uint32_t at = node; !known[at];) {
		vec_push(&stacks->path, at);
		at = set->nodes.items[at].parent;
		if (!at)
			break;
	}
	while (stacks->path.count) {
		const uint32_t at = stacks->path.items[--stacks->path.count];
		const uint32_t parent = set->nodes.items[at].parent;
		const struct stack_row row = { frame_of(stacks, set, at),
					       parent ? (int64_t)known[parent] - 1 : NONE };

		known[at] = intern(&stacks->stacks, &row, sizeof(row)) + 1;
	}
	return known[node] - 1;
}

static bool add_table(struct timeline *timeline, const char *name,
		      const struct firefox_table *table, const struct column *columns,
		      struct error *err)
{
	struct text *json = &timeline->out;
	const size_t count = table->row_by_key.count,
		     width = count ? table->cells.count / count : 0;

	json_add_key(json, name);
	text_printf(json, "{\"length\":%zu", count);
	for (size_t i = 0; columns[i].name; i++) {
		json_add_key(json, columns[i].name);
		text_add_char(json, '[');
		for (size_t row = 0; row < count; row++) {
			json_separate(json);
			if (columns[i].constant)
				text_add(json, columns[i].constant);
			else if (table->cells.items[row * width + i] < 0)
				text_add(json, "null");
			else
				text_add_integer(json, table->cells.items[row * width + i]);
			if (!timeline_write_some(timeline, err))
				return false;
		}
		text_add_char(json, ']');
	}
	text_add_char(json, '}');
	return true;
}

bool firefox_add_shared(struct firefox_stacks *stacks, struct timeline *timeline, struct error *err)
{
	text_printf(&timeline->out,
		    "{\"stringArray\":[%s],\"nativeSymbols\":{\"length\":0,\"libIndex\":[],"
		    "\"address\":[],\"name\":[],\"functionSize\":[]}",
		    text_chars(&stacks->strings));
	if (!add_table(timeline, "sources", &stacks->sources, source_columns, err) ||
	    !add_table(timeline, "resourceTable", &stacks->resources, resource_columns, err) ||
	    !add_table(timeline, "funcTable", &stacks->functions, function_columns, err) ||
	    !add_table(timeline, "frameTable", &stacks->frames, frame_columns, err) ||
	    !add_table(timeline, "stackTable", &stacks->stacks, stack_columns, err))
		return false;
	text_add_char(&timeline->out, '}');
	return true;
}
