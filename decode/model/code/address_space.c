/* A treap ordered by start address, copied on write. */
#include "decode/model/code/address_space.h"

struct space_node {
	struct range range;
	struct space_node *child[2];
	uint32_t priority : 31;
	uint32_t was_found : 1;
	uint32_t owner;
};

struct editor {
	struct space_pool *pool;
	uint32_t owner;
};

struct space space_new(struct space_pool *pool)
{
	pool->serial++;
	return (struct space){ .owner = pool->serial, .version = pool->serial };
}

struct space space_fork(struct space_pool *pool, struct space *parent)
{
	struct space child = space_new(pool);

	child.root = parent->root;
	child.highest_object = parent->highest_object;
	parent->owner = ++pool->serial;
	return child;
}

void space_change_version(struct space_pool *pool, struct space *space)
{
	space->version = ++pool->serial;
	space->has_missed = false;
}

static struct space_node *new_node(const struct editor *editor, struct range range)
{
	struct space_pool *pool = editor->pool;
	struct space_node *node = arena_alloc(&pool->nodes, sizeof(*node));

	/* Seeded by an address, so that no recording can foresee the priorities. */
	pool->random = (pool->random ?: (uintptr_t)node) * 6364136223846793005ULL + 1;
	node->range = range;
	node->priority = (uint32_t)(pool->random >> 33);
	node->owner = editor->owner;
	return node;
}

static struct space_node *writable(const struct editor *editor, struct space_node *node)
{
	if (node->owner == editor->owner)
		return node;
	struct space_node *copy = arena_alloc(&editor->pool->nodes, sizeof(*copy));

	*copy = *node;
	copy->owner = editor->owner;
	return copy;
}

/* Into the ranges that start below `address`, and the rest. */
static void split(const struct editor *editor, struct space_node *node, uint64_t address,
		  struct space_node **below, struct space_node **rest)
{
	while (node) {
		node = writable(editor, node);
		if (node->range.start < address) {
			*below = node;
			below = &node->child[1];
			node = *below;
		} else {
			*rest = node;
			rest = &node->child[0];
			node = *rest;
		}
	}
	*below = *rest = NULL;
}

static struct space_node *join(const struct editor *editor, struct space_node *low,
			       struct space_node *high)
{
	struct space_node *root = NULL, **link = &root;

	while (low && high) {
		if (low->priority > high->priority) {
			*link = writable(editor, low);
			link = &(*link)->child[1];
			low = *link;
		} else {
			*link = writable(editor, high);
			link = &(*link)->child[0];
			high = *link;
		}
	}
	*link = low ?: high;
	return root;
}

/* After split(), the path to it is writable. */
static struct space_node *highest(struct space_node *node)
{
	while (node && node->child[1])
		node = node->child[1];
	return node;
}

/* Allocators map the same data again and again, which should not cost anyone their cache. */
static bool may_have_been_found(const struct space_node *tree)
{
	return tree && (tree->was_found || tree->child[0] || tree->child[1]);
}

void space_map(struct space_pool *pool, struct space *space, struct range range)
{
	const struct editor editor = { pool, space->owner };
	struct space_node *below, *covered, *above = NULL;

	split(&editor, space->root, range.start, &below, &covered);
	if (range.last != UINT64_MAX)
		split(&editor, covered, range.last + 1, &covered, &above);

	struct space_node *before = highest(below);
	const struct space_node *last_touched = highest(covered) ?: before;
	const bool cuts_before = before && before->range.last >= range.start;

	if (last_touched && last_touched->range.last > range.last) {
		struct range tail = last_touched->range;

		tail.offset += range.last + 1 - tail.start;
		tail.start = range.last + 1;
		struct space_node *rest = new_node(&editor, tail);

		rest->was_found = last_touched->was_found;
		above = join(&editor, rest, above);
	}
	if (cuts_before)
		before->range.last = range.start - 1;
	space->root = join(&editor, join(&editor, below, new_node(&editor, range)), above);
	if (may_have_been_found(covered) || (cuts_before && before->was_found) || space->has_missed)
		space_change_version(pool, space);
}

static inline struct space_node *node_at(const struct space *space, uint64_t address)
{
	struct space_node *node = space->root;

	while (node && address - node->range.start > node->range.last - node->range.start)
		node = node->child[address > node->range.last];
	return node && node->range.dso ? node : NULL;
}

const struct range *space_peek(const struct space *space, uint64_t address)
{
	const struct space_node *node = node_at(space, address);

	return node ? &node->range : NULL;
}

const struct range *space_find(struct space *space, uint64_t address)
{
	struct space_node *node = node_at(space, address);

	if (node) {
		node->was_found = true;
		return &node->range;
	}
	space->has_missed = true;
	return NULL;
}

uint64_t space_last_before_next(const struct space *space, uint64_t address)
{
	uint64_t last = UINT64_MAX;

	for (const struct space_node *node = space->root; node;
	     node = node->child[node->range.start <= address])
		if (node->range.start > address)
			last = node->range.start - 1;
	return last;
}
