/* One line of folded stacks: "root;caller;leaf 12". */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct folded_frame {
	const char *function; /* NULL when unknown */
	bool is_kernel, is_inlined;
};

/* Cuts off the last word, if it is a number and something is left. NULL otherwise. */
const char *folded_cut_weight(char *line);
/* Cuts off the leaf. `*stack` is NULL once the root was taken. */
struct folded_frame folded_cut_leaf(char **stack);
