/*
 * Files under $XDG_CACHE_HOME/pconv, each named by a hash of all that its content depends on. An
 * entry is read whole and as it was written, or not at all, and no failure here is an error.
 */
#pragma once

#include "base/table.h"
#include "base/text.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/stat.h>

struct cache_key {
	struct key hash;
	uint64_t limit; /* of the whole cache, in bytes; 0: it is off */
};

/* An entry is a fixed number of these. */
struct cache_part {
	void *bytes;
	size_t size;
};

#define CACHE_PART_OF(vec)                                                                         \
	{                                                                                          \
		(vec)->items, (vec)->count * sizeof(*(vec)->items)                                 \
	}
#define vec_adopt_part(vec, part)                                                                  \
	((vec)->items = (part).bytes,                                                              \
	 (vec)->count = (vec)->capacity = (part).size / sizeof(*(vec)->items))

/* Adds what tells one state of a file from another. */
void cache_add_file_facts(struct text *facts, const struct stat *status);
/* The program itself is added to the facts, since another release may give other names. */
struct cache_key cache_key_for(const struct text *facts, uint64_t limit);

bool cache_has(const struct cache_key *entry);
/* If true, the parts are to be freed. */
bool cache_read(const struct cache_key *entry, struct cache_part *parts, size_t count);
/* Makes room by removing the entries that were used longest ago. */
bool cache_write(const struct cache_key *entry, const struct cache_part *parts, size_t count);

/* Hold it while making the entry, so that the other inputs of a command wait and then read it. */
pthread_mutex_t *cache_lock_of(const struct cache_key *entry);
