#pragma once

#include "decode/symbols/object_spec.h"

/* Where a binary's code lies, as file offsets. Zeroed if the binary is not at hand. */
struct object_layout {
	uint64_t code_start, code_end;
	bool is_program; /* rather than a library */
};

/* Waits for the search for its binary. */
struct object_layout object_layout(struct object *object);
