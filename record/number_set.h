/* Sets of CPUs or tasks. The numbers are sparse, so none is ever used as an index. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

/* Rising, without repeats. A zeroed one is empty. */
struct number_set {
	int32_t *items;
	size_t count, capacity;
};

void number_set_add(struct number_set *set, int32_t number);
bool number_set_has(const struct number_set *set, int32_t number);
/* Adds a list such as "0,2-3". False if it is malformed, or a range is longer than any machine's.
 */
bool number_set_parse(struct number_set *set, const char *text);
void number_set_free(struct number_set *set);
