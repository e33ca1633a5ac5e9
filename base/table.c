#include "base/table.h"

#include "base/alloc.h"

#include <assert.h>
#include <string.h>
#include <sys/random.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
	FIRST_CAPACITY = 16,
	SMALL_CAPACITY = 1024,
};

struct key key_of_bytes(const void *bytes, size_t size, uint64_t seed)
{
	/* XXH3's own seeding derives a whole new secret for each long input. */
	const XXH128_hash_t hash = XXH3_128bits(bytes, size);

	return KEY(hash.low64 ^ seed, hash.high64);
}

struct key key_of_text(const char *text, uint64_t seed)
{
	return key_of_bytes(text, strlen(text), seed);
}

static struct table_slot *find_slot(const struct table *table, struct key key)
{
	for (size_t i = table_home(table, key);; i = (i + 1) & table->mask) {
		struct table_slot *slot = &table->slots[i];

		if (!slot->value || (slot->a == key.a && slot->b == key.b))
			return slot;
	}
}

static void grow(struct table *table)
{
	const struct table old = *table;
	const size_t capacity = old.slots ? (old.mask + 1) * 2 : FIRST_CAPACITY;
	uint64_t salt[2];

	if (!old.slots && getrandom(salt, sizeof(salt), GRND_NONBLOCK) == sizeof(salt)) {
		table->salt_a = salt[0];
		table->salt_b = salt[1];
	}
	/* Written, not calloc'd: reading an untouched page and then writing it faults twice. */
	table->slots = xreallocarray(NULL, capacity, sizeof(*table->slots));
	memset(table->slots, 0, capacity * sizeof(*table->slots));
	table->mask = capacity - 1;
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].value)
			*find_slot(table, KEY(old.slots[i].a, old.slots[i].b)) = old.slots[i];
	free(old.slots);
}

void table_put(struct table *table, struct key key, uint32_t value)
{
	assert(value);
	/* Small tables are the busiest, and can afford to be nearly free of collisions. */
	if (!table->slots ||
	    table->count * 8 >= table->mask * (table->mask < SMALL_CAPACITY ? 1 : 5))
		grow(table);
	struct table_slot *slot = find_slot(table, key);

	table->count += !slot->value;
	*slot = (struct table_slot){ key.a, key.b, value };
}

void table_remove(struct table *table, struct key key)
{
	if (!table_get(table, key))
		return;
	size_t hole = (size_t)(find_slot(table, key) - table->slots);

	/* Later entries of the cluster move back, so that no probe stops short of them. */
	for (size_t i = (hole + 1) & table->mask; table->slots[i].value;
	     i = (i + 1) & table->mask) {
		const size_t home = table_home(table, KEY(table->slots[i].a, table->slots[i].b));

		if (((i - home) & table->mask) >= ((i - hole) & table->mask)) {
			table->slots[hole] = table->slots[i];
			hole = i;
		}
	}
	table->slots[hole].value = 0;
	table->count--;
}

void table_free(struct table *table)
{
	free(table->slots);
	*table = (struct table){ 0 };
}
