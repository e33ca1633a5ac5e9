/* What unwinding needs to know of the sampled process. */
#pragma once

#include "decode/symbols/object_spec.h"

/* One map of the sampled process. */
struct unwind_map {
	uint64_t start, last;  /* inclusive */
	uint64_t offset;       /* in the object, of `start` */
	struct object *object; /* NULL when nothing can be read for it */
};

struct unwind_process {
	void *context;
	/* False for an address in no map. */
	bool (*find_map)(void *context, uint64_t address, struct unwind_map *map);
	/* Equal versions give equal answers, across all processes. Never 0. */
	uint32_t version;
};
