/* The tables of strings, functions, frames and stacks that a Firefox profile's threads share. */
#pragma once

#include "analyze/export/timeline/timeline.h"

/* In the order of the profile's categories. */
enum firefox_category {
	CATEGORY_OTHER,
	CATEGORY_USER,
	CATEGORY_KERNEL,
};

/* Rows of numbers, of which a negative one is written as null. */
struct firefox_table {
	VEC(int64_t) cells;
	struct table row_by_key;
};

/* A zeroed one is empty. */
struct firefox_stacks {
	struct text strings;
	struct table string_by_text;
	struct firefox_table sources, resources, functions, frames, stacks;
	VEC(uint32_t) stack_of_node; /* from 1 */
	VEC(uint32_t) path;
};

void firefox_stacks_free(struct firefox_stacks *stacks);
/* Each gives a position in its table. */
uint32_t firefox_string(struct firefox_stacks *stacks, const char *string);
uint32_t firefox_stack(struct firefox_stacks *stacks, const struct stack_set *set, uint32_t node);
/* The value of "shared". */
bool firefox_add_shared(struct firefox_stacks *stacks, struct timeline *timeline,
			struct error *err);
