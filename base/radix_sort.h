/* Sorting by a 64-bit key. */
#pragma once

#include "base/alloc.h"

/* A stable sort of items that begin with their key, a uint64_t. Several times qsort's speed. */
void radix_sort(void *items, size_t count, size_t item_size);
#define vec_sort_by_key(vec) radix_sort((vec)->items, (vec)->count, sizeof(*(vec)->items))
