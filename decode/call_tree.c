#include "decode/call_tree.h"

#include "decode/rows.h"

/* The state of one walk down the trie of locations. */
struct walk {
	struct call_tree *tree;
	const struct frames *frames;
	struct table call_index;
	uint32_t *functions_on_path;
	VEC(uint32_t) calls_on_path;
	VEC(uint32_t) levels;
};

static uint32_t intern_call(struct walk *walk, uint32_t caller, uint32_t callee)
{
	uint32_t id = table_get(&walk->call_index, KEY(caller, callee));

	if (!id) {
		vec_push(&walk->tree->calls, { caller, callee });
		vec_push(&walk->calls_on_path, 0);
		id = (uint32_t)walk->tree->calls.count;
		table_put(&walk->call_index, KEY(caller, callee), id);
	}
	return id;
}

static struct call_node enter_frame(struct walk *walk, uint32_t parent, uint32_t frame)
{
	struct call_node node = { .parent = parent,
				  .frame = frame,
				  .function = frame_at(walk->frames, frame)->function };

	node.is_recursive = walk->functions_on_path[node.function]++;
	if (parent) {
		const struct call_node *caller = call_node_at(walk->tree, parent);

		node.depth = caller->depth + 1;
		node.call = intern_call(walk, caller->function, node.function);
		node.repeats_call = walk->calls_on_path.items[node.call - 1]++;
	}
	return node;
}

static void enter(struct walk *walk, uint32_t id, struct stack_node raw)
{
	uint32_t parent = raw.parent;

	walk->levels.count = 0;
	for (uint32_t frame = raw.location; (frame = frame_at(walk->frames, frame)->inlined_into);)
		vec_push(&walk->levels, frame);
	for (size_t i = walk->levels.count; i--;) {
		vec_push(&walk->tree->nodes, enter_frame(walk, parent, walk->levels.items[i]));
		parent = (uint32_t)walk->tree->nodes.count;
	}
	*call_node_at(walk->tree, id) = enter_frame(walk, parent, raw.location);
}

static void leave(struct walk *walk, uint32_t id, struct stack_node raw)
{
	while (id != raw.parent) {
		const struct call_node *node = call_node_at(walk->tree, id);

		walk->functions_on_path[node->function]--;
		if (node->call)
			walk->calls_on_path.items[node->call - 1]--;
		id = node->parent;
	}
}

/* Depth first, so that what is on the path is a count rather than a search. */
void call_tree_build(struct call_tree *tree, const struct stacks *stacks,
		     const struct frames *frames)
{
	const uint32_t count = (uint32_t)stacks->nodes.count;
	const struct stack_node *raw = stacks->nodes.items;
	AUTO_FREE uint32_t *next_child = xcalloc(count + 1, sizeof(*next_child));
	AUTO_FREE uint32_t *sibling = xcalloc(count + 1, sizeof(*sibling));
	AUTO_FREE uint32_t *functions = xcalloc(frames->functions.count + 1, sizeof(*functions));
	struct walk walk = { .tree = tree, .frames = frames, .functions_on_path = functions };

	vec_reserve(&tree->nodes, count);
	tree->nodes.count = count;
	for (uint32_t id = count; id; id--) {
		sibling[id] = next_child[raw[id - 1].parent];
		next_child[raw[id - 1].parent] = id;
	}
	for (uint32_t id = 0; id || next_child[0];) {
		const uint32_t child = next_child[id];

		if (child) {
			next_child[id] = sibling[child];
			enter(&walk, child, raw[child - 1]);
			id = child;
		} else {
			leave(&walk, id, raw[id - 1]);
			id = raw[id - 1].parent;
		}
	}
	table_free(&walk.call_index);
	vec_free(&walk.calls_on_path);
	vec_free(&walk.levels);
}

void call_tree_append(const struct call_tree *tree, struct db_loader *loader)
{
	vec_each(node, &tree->nodes) {
		struct db_row row;

		row_start(&row);
		row_add_id(&row, node->parent);
		row_add(&row, node->frame);
		row_add(&row, node->depth);
		row_add(&row, node->is_recursive);
		db_append(loader, BULK_STACK, ID_OF(node, &tree->nodes), &row);
	}
}

void call_tree_free(struct call_tree *tree)
{
	vec_free(&tree->nodes);
	vec_free(&tree->calls);
}
