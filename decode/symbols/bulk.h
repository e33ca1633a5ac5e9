/* The two costs of large symbol tables: sorting them, and faulting their memory in. */
#pragma once

#include "base/alloc.h"

/* A stable sort of items that begin with their key, a uint64_t. Several times qsort's speed. */
void bulk_sort(void *items, size_t count, size_t item_size);
#define vec_sort_by_key(vec) bulk_sort((vec)->items, (vec)->count, sizeof(*(vec)->items))

/* Memory that is about to be filled, in huge pages if it is large. For free(); NULL on failure. */
void *bulk_alloc(size_t size);
