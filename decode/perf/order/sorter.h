/*
 * Puts timed items in order, in bounded memory. Invariant: sorter_take() gives the earliest item
 * held, and of equally early ones the first added. Items mostly arrive in rising runs, so runs
 * are merged rather than items sorted; past the memory budget they go to a scratch file.
 */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct sorter;

struct sorter_item {
	uint64_t time;
	uint64_t size;
	uint8_t bytes[];
};

struct sorter *sorter_new(size_t memory_budget);
void sorter_free(struct sorter *sorter);

/* Room for the item's bytes, aligned to 8. NULL when the scratch file fails. */
void *sorter_add(struct sorter *sorter, uint64_t time, size_t size, struct error *err);

/*
 * Sets `*item` to the earliest, or to NULL if there is none as early as `limit`. It lasts until
 * the next call. False when the scratch file fails.
 */
bool sorter_take(struct sorter *sorter, uint64_t limit, const struct sorter_item **item,
		 struct error *err);

size_t sorter_memory_held(const struct sorter *sorter);
