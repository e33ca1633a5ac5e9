/*
 * The one hash table: a 128-bit key to a non-zero 32-bit value, usually a 1-based index into a
 * vector. A zeroed table is empty. Order is random by process, so there is no iteration.
 */
#pragma once

#include "base/macros.h"

#include <stddef.h>
#include <stdint.h>

struct key {
	uint64_t a, b;
};

struct table_slot {
	uint64_t a, b;
	uint32_t value; /* 0: free */
} __attribute__((packed, aligned(4)));

struct table {
	struct table_slot *slots;
	size_t count, mask;
	uint64_t salt_a, salt_b; /* so that no file can be built to collide */
};

/* Multiplying by it spreads a number's bits upwards. */
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

#define KEY(a, b) ((struct key){ (uint64_t)(a), (uint64_t)(b) })

/* Text and other long keys stand in as their 128-bit hash. */
struct key key_of_bytes(const void *bytes, size_t size, uint64_t seed);
struct key key_of_text(const char *text, uint64_t seed);

static inline size_t table_home(const struct table *table, struct key key)
{
	uint64_t hash = (key.a ^ table->salt_a) * GOLDEN_RATIO;

	hash = ((hash ^ hash >> 32) + (key.b ^ table->salt_b)) * 0xd6e8feb86659fd93ULL;
	hash = (hash ^ hash >> 32) * GOLDEN_RATIO;
	return (size_t)(hash >> 32) & table->mask;
}

/* 0 when absent. */
static inline uint32_t table_get(const struct table *table, struct key key)
{
	if (UNLIKELY(!table->slots))
		return 0;
	for (size_t i = table_home(table, key);; i = (i + 1) & table->mask) {
		const struct table_slot *slot = &table->slots[i];

		if ((slot->a == key.a && slot->b == key.b) || !slot->value)
			return slot->value;
	}
}

/* Starts to load the key's slot, so that several lookups can wait for memory together. */
PREFETCHES static inline void table_prefetch(const struct table *table, struct key key)
{
	if (UNLIKELY(!table->slots))
		return;
	const struct table_slot *slot = &table->slots[table_home(table, key)];

	__builtin_prefetch(slot);
	__builtin_prefetch((const char *)(slot + 1) + sizeof(*slot) - 1);
}

/* Adds or replaces. */
void table_put(struct table *table, struct key key, uint32_t value);
void table_remove(struct table *table, struct key key);
/* Leaves the table empty and usable. */
void table_free(struct table *table);
