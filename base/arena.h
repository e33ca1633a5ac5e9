/* Many small allocations with one lifetime. A zeroed arena is empty. Not thread-safe. */
#pragma once

#include "base/alloc.h"

struct arena {
	struct arena_block *newest;
	size_t used, capacity; /* of the newest block */
	size_t size;	       /* of all blocks */
};

/* Zeroed, and aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size) ALLOCATES;
char *arena_strndup(struct arena *arena, const char *text, size_t limit) ALLOCATES;
char *arena_strdup(struct arena *arena, const char *text) ALLOCATES;
/* Takes over the memory of `other`, which is then empty. */
void arena_adopt(struct arena *arena, struct arena *other);
void arena_free(struct arena *arena);
