/*
 * Address spaces: ranges that never overlap, because a new one cuts what it covers. A fork is
 * O(1), since the copies share their nodes until one of them writes.
 */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct range {
	uint64_t start, last; /* inclusive, because an end can wrap */
	uint64_t offset;      /* in the dso, of `start` */
	uint32_t dso;	      /* 0 for a hole */
};

/* What all spaces of one recording share. A zeroed one is ready. */
struct space_pool {
	struct arena nodes;
	uint64_t random;
	uint32_t serial;
};

struct space {
	struct space_node *root;
	uint32_t owner;	  /* nodes with this tag are not shared */
	uint32_t version; /* unique in the pool; changes if an answer already given may have */
	bool has_missed;
	uint64_t highest_object; /* where the highest file or vdso starts; 0 before any */
};

struct space space_new(struct space_pool *pool);
struct space space_fork(struct space_pool *pool, struct space *parent);
void space_map(struct space_pool *pool, struct space *space, struct range range);
/* NULL for an address in no range or in a hole. Valid until the space next changes. */
const struct range *space_find(struct space *space, uint64_t address);
/* The same, for an answer that nobody keeps. */
const struct range *space_peek(const struct space *space, uint64_t address);
/* The last address before the first range that starts above `address`. */
uint64_t space_last_before_next(const struct space *space, uint64_t address);
/* For when what the ranges stand for has changed. */
void space_change_version(struct space_pool *pool, struct space *space);
