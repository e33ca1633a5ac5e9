/*
 * A table whose keys each belong to an owner, such as the children of a tree's nodes. Owners are
 * numbered from 0 without big gaps. Most have one key, which is kept in the owners' order: looking
 * there waits less for memory than a hash table does. A zeroed one is empty.
 */
#pragma once

#include "base/table.h"
#include "base/vec.h"

struct first_pair {
	uint64_t key;
	uint32_t value; /* 0: the owner has no keys */
} __attribute__((packed, aligned(4)));

struct pair_table {
	VEC(struct first_pair) firsts;
	struct table others;
};

/* 0 when absent. */
static inline uint32_t pair_table_get(const struct pair_table *table, uint32_t owner, uint64_t key)
{
	if (owner >= table->firsts.count)
		return 0;
	const struct first_pair first = table->firsts.items[owner];

	return !first.value || first.key == key ? first.value
						: table_get(&table->others, KEY(owner, key));
}

/* For a key that is absent. The value is not 0. */
static inline void pair_table_add(struct pair_table *table, uint32_t owner, uint64_t key,
				  uint32_t value)
{
	struct first_pair *first = vec_slot(&table->firsts, owner);

	if (first->value)
		table_put(&table->others, KEY(owner, key), value);
	else
		*first = (struct first_pair){ key, value };
}

static inline void pair_table_free(struct pair_table *table)
{
	vec_free(&table->firsts);
	table_free(&table->others);
}
