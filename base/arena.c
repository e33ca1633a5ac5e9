#include "base/arena.h"

#include <stdint.h>
#include <string.h>

enum {
	SMALLEST_BLOCK = 512, /* each binary has an arena, and there can be very many */
	LARGEST_BLOCK = 64 * 1024,
	ALIGNMENT = 8,
};

struct arena_block {
	struct arena_block *older;
	_Alignas(ALIGNMENT) uint8_t bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (!arena->newest || size > arena->capacity - arena->used) {
		const size_t usual = MIN(arena->size + SMALLEST_BLOCK, (size_t)LARGEST_BLOCK);
		const size_t capacity = MAX(size, usual);
		struct arena_block *block = xmalloc(sizeof(*block) + capacity);

		block->older = arena->newest;
		*arena = (struct arena){ .newest = block,
					 .capacity = capacity,
					 .size = arena->size + capacity };
	}
	void *memory = arena->newest->bytes + arena->used;

	arena->used += size;
	return memset(memory, 0, size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t limit)
{
	const size_t length = strnlen(text, limit);

	return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

void arena_adopt(struct arena *arena, struct arena *other)
{
	struct arena_block **end = &other->newest;

	while (*end)
		end = &(*end)->older;
	if (other->newest) {
		*end = arena->newest;
		other->size += arena->size;
		*arena = *other;
		*other = (struct arena){ 0 };
	}
}

void arena_free(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *older = arena->newest->older;

		free(arena->newest);
		arena->newest = older;
	}
	*arena = (struct arena){ 0 };
}
