#include "decode/model/code/call_tree.h"

#include "decode/model/rows.h"

struct builder {
	struct call_tree *tree;
	struct table call_index;
	uint32_t *binary_of_dso;
	/* How often each stands on the path from the root to the node in hand. */
	uint32_t *functions_on_path, *binaries_on_path;
	VEC(uint32_t) calls_on_path;
};

static uint32_t intern_call(struct builder *builder, uint32_t caller, uint32_t callee)
{
	uint32_t id = table_get(&builder->call_index, KEY(caller, callee));

	if (!id) {
		vec_push(&builder->tree->calls, { caller, callee });
		id = (uint32_t)builder->tree->calls.count;
		table_put(&builder->call_index, KEY(caller, callee), id);
		vec_push(&builder->calls_on_path, 0);
	}
	return id;
}

static struct site make_site(struct builder *builder, const struct frames *frames,
			     uint32_t location)
{
	struct call_tree *tree = builder->tree;
	const uint32_t function = frame_at(frames, location)->function;
	struct site site = {
		.first_level = (uint32_t)tree->levels.count,
		.function = function,
		.binary = builder->binary_of_dso[frames->functions.items[function - 1].dso]
	};

	for (uint32_t id = location; id; id = frame_at(frames, id)->inlined_into)
		site.level_count++;
	tree->levels.count += site.level_count;
	vec_reserve(&tree->levels, tree->levels.count);

	struct level *level = tree->levels.items + tree->levels.count;

	for (uint32_t id = location; id; id = frame_at(frames, id)->inlined_into) {
		const struct frame *frame = frame_at(frames, id);

		*--level = (struct level){ .frame = id, .function = frame->function };
		if (frame->inlined_into)
			level->call = intern_call(builder,
						  frame_at(frames, frame->inlined_into)->function,
						  frame->function);
	}
	return site;
}

/* Returns the number of rows. */
static size_t make_nodes(struct call_tree *tree, const struct stacks *stacks)
{
	size_t rows = 0;

	for (uint32_t id = 1; id <= tree->node_count; id++) {
		const struct stack_node raw = stacks->nodes.items[id - 1];

		tree->nodes[id] = (struct call_node){ .parent = raw.parent,
						      .location = raw.location,
						      .first_repeat = (uint32_t)rows };
		rows += tree->sites[raw.location].level_count;
	}
	return rows;
}

/*
 * The nodes' ids, depth first, and then LOOKAHEAD zeros. It follows no links, each of which would
 * wait for memory: a parent's id is below its children's, so two sweeps do.
 */
static uint32_t *list_depth_first(const struct stacks *stacks)
{
	const uint32_t count = (uint32_t)stacks->nodes.count;
	/* First how many nodes lie below each; then where in the list its next child goes. */
	AUTO_FREE uint32_t *below = xcalloc(count + 1, sizeof(*below));
	uint32_t *list = xcalloc(count + LOOKAHEAD, sizeof(*list));

	for (uint32_t id = count; id; id--)
		below[stacks->nodes.items[id - 1].parent] += below[id] + 1;
	below[0] = 0;
	for (uint32_t id = 1; id <= count; id++) {
		uint32_t *next = &below[stacks->nodes.items[id - 1].parent];
		const uint32_t place = *next;

		list[place] = id;
		*next += below[id] + 1;
		below[id] = place + 1;
	}
	return list;
}

static void enter(struct builder *builder, struct call_node *node)
{
	struct call_tree *tree = builder->tree;
	const struct site *site = &tree->sites[node->location];

	if (node->parent) {
		const struct call_node *parent = &tree->nodes[node->parent];
		const struct site *caller = &tree->sites[parent->location];

		node->depth = parent->depth + caller->level_count;
		node->call = intern_call(builder, caller->function,
					 tree->levels.items[site->first_level].function);
	}
	for (uint32_t i = 0; i < site->level_count; i++) {
		const struct level *level = &tree->levels.items[site->first_level + i];

		tree->repeats[node->first_repeat + i] =
			(builder->functions_on_path[level->function]++ ? REPEATS_FUNCTION : 0) |
			(builder->calls_on_path.items[i ? level->call : node->call]++ ? REPEATS_CALL
										      : 0);
	}
	if (builder->binaries_on_path[site->binary]++)
		tree->repeats[node->first_repeat] |= REPEATS_BINARY;
}

static void leave(struct builder *builder, const struct call_node *node)
{
	const struct site *site = &builder->tree->sites[node->location];

	for (uint32_t i = 0; i < site->level_count; i++) {
		const struct level *level = &builder->tree->levels.items[site->first_level + i];

		builder->functions_on_path[level->function]--;
		builder->calls_on_path.items[i ? level->call : node->call]--;
	}
	builder->binaries_on_path[site->binary]--;
}

/* Depth first, so that what is on the path is a count rather than a search. */
static void visit_nodes(struct builder *builder, const uint32_t *depth_first)
{
	struct call_node *nodes = builder->tree->nodes;
	uint32_t id = 0;

	for (size_t i = 0; i < builder->tree->node_count; i++) {
		__builtin_prefetch(&nodes[depth_first[i + LOOKAHEAD]]);
		for (; id != nodes[depth_first[i]].parent; id = nodes[id].parent)
			leave(builder, &nodes[id]);
		id = depth_first[i];
		enter(builder, &nodes[id]);
	}
}

/* By dso id. */
static uint32_t *list_binaries(const struct dsos *dsos)
{
	uint32_t *binaries = xcalloc(dsos->list.count + 1, sizeof(*binaries));
	AUTO(table_free) struct table first_of_name = { 0 };

	for (uint32_t id = 1; id <= dsos->list.count; id++) {
		const struct key name = key_of_text(dso_at(dsos, id)->spec.name, 0);

		binaries[id] = table_get(&first_of_name, name) ?: id;
		table_put(&first_of_name, name, binaries[id]);
	}
	return binaries;
}

void call_tree_build(struct call_tree *tree, const struct stacks *stacks,
		     const struct frames *frames, const struct dsos *dsos)
{
	struct builder builder = { .tree = tree, .binary_of_dso = list_binaries(dsos) };
	AUTO_FREE uint32_t *depth_first = list_depth_first(stacks);

	tree->node_count = stacks->nodes.count;
	tree->location_count = stacks->locations.count;
	tree->function_count = frames->functions.count;
	tree->dso_count = dsos->list.count;
	builder.functions_on_path = xcalloc(tree->function_count + 1, sizeof(uint32_t));
	builder.binaries_on_path = xcalloc(tree->dso_count + 1, sizeof(uint32_t));
	vec_push(&builder.calls_on_path, 0); /* for a root, which has no call */
	tree->nodes = xcalloc(tree->node_count + 1, sizeof(*tree->nodes));
	tree->sites = xcalloc(tree->location_count + 1, sizeof(*tree->sites));
	for (uint32_t id = 1; id <= tree->location_count; id++)
		tree->sites[id] = make_site(&builder, frames, id);
	tree->repeats = xmalloc(make_nodes(tree, stacks));
	visit_nodes(&builder, depth_first);
	table_free(&builder.call_index);
	free(builder.binary_of_dso);
	free(builder.functions_on_path);
	free(builder.binaries_on_path);
	vec_free(&builder.calls_on_path);
}

/* The row of one of a node's outer levels. Each node before it has one innermost level fewer. */
static uint64_t outer_row(const struct call_tree *tree, uint32_t id, uint32_t level)
{
	return tree->node_count + tree->nodes[id].first_repeat - (id - 1) + level + 1;
}

static inline void append_level(const struct call_tree *tree, uint32_t id, uint32_t level,
				uint64_t row_id, struct db_loader *loader)
{
	const struct call_node *node = &tree->nodes[id];

	db_append(
		loader, _stack, .id = DB_INT(row_id),
		.parent_id = DB_ID(level ? outer_row(tree, id, level - 1) : node->parent),
		.frame_id = DB_INT(
			tree->levels.items[tree->sites[node->location].first_level + level].frame),
		.depth = DB_INT(node->depth + level),
		.is_recursive =
			DB_INT(tree->repeats[node->first_repeat + level] & REPEATS_FUNCTION));
}

void call_tree_append(const struct call_tree *tree, struct db_loader *loader)
{
	for (uint32_t id = 1; id <= tree->node_count; id++)
		append_level(tree, id, tree->sites[tree->nodes[id].location].level_count - 1, id,
			     loader);
	for (uint32_t id = 1; id <= tree->node_count; id++)
		for (uint32_t i = 0; i + 1 < tree->sites[tree->nodes[id].location].level_count; i++)
			append_level(tree, id, i, outer_row(tree, id, i), loader);
}

void call_tree_free(struct call_tree *tree)
{
	free(tree->nodes);
	free(tree->sites);
	free(tree->repeats);
	vec_free(&tree->levels);
	vec_free(&tree->calls);
}
