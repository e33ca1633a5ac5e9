/* Where a function begins in its file, by any name that pconv shows for it: for setting probes. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <stdint.h>

struct entry_points {
	VEC(uint64_t) offsets; /* one for each copy, overload or namesake */
	bool is_mangled;
};

/* Fails unless there is one, and a probe is safe there. Free `offsets` in any case. */
bool entry_points_find(struct entry_points *found, const char *path, const char *function,
		       struct error *err);
