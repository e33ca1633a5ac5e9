/* Growable typed arrays. A zeroed one is empty. Growth moves the items. */
#pragma once

#include "base/alloc.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): these macros take types and names */
#define VEC(type)                                                                                  \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

#define vec_each(item, vec)                                                                        \
	for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Makes room for `wanted` items in all. */
#define vec_reserve(vec, wanted)                                                                   \
	({                                                                                         \
		const size_t wanted_ = (wanted);                                                   \
		if (UNLIKELY(wanted_ > (vec)->capacity || !(vec)->items)) {                        \
			(vec)->capacity = MAX(wanted_, (vec)->capacity * 2);                       \
			(vec)->items = xreallocarray((vec)->items, (vec)->capacity,                \
						     sizeof(*(vec)->items));                       \
		}                                                                                  \
	})

/* Adds a zeroed item and gives its address. */
#define vec_add(vec)                                                                               \
	({                                                                                         \
		vec_reserve(vec, (vec)->count + 1);                                                \
		memset(&(vec)->items[(vec)->count], 0, sizeof(*(vec)->items));                     \
		&(vec)->items[(vec)->count++];                                                     \
	})

/* The address of the item at `index`. Zeroed items are added until there is one. */
#define vec_slot(vec, index)                                                                       \
	({                                                                                         \
		const size_t index_ = (index);                                                     \
		if (UNLIKELY((vec)->count <= index_)) {                                            \
			vec_reserve(vec, index_ + 1);                                              \
			memset(&(vec)->items[(vec)->count], 0,                                     \
			       (index_ + 1 - (vec)->count) * sizeof(*(vec)->items));               \
			(vec)->count = index_ + 1;                                                 \
		}                                                                                  \
		&(vec)->items[index_];                                                             \
	})

#define vec_push(vec, ...)                                                                         \
	({                                                                                         \
		__typeof__(*(vec)->items) item_ = __VA_ARGS__;                                     \
		vec_reserve(vec, (vec)->count + 1);                                                \
		(void)((vec)->items[(vec)->count++] = item_);                                      \
	})

#define vec_sort(vec, compare)                                                                     \
	((vec)->count ? qsort((vec)->items, (vec)->count, sizeof(*(vec)->items), compare) : (void)0)

#define vec_free(vec) (free((vec)->items), (void)memset(vec, 0, sizeof(*(vec))))
