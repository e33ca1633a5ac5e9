/* Names every location, once: the frames, functions and files. Ids are 1-based. */
#pragma once

#include "decode/model/code/stacks.h"

struct frame {
	uint32_t function, symbol, file, line;
	uint32_t location;
	uint32_t inlined_into; /* the next frame out at the same location, or 0 */
	int64_t symbol_offset; /* -1 if unknown */
};

struct function {
	uint32_t dso;
	uint32_t file, line; /* of its definition */
	const char *name, *linkage_name, *local_to;
};

struct function_symbol {
	uint32_t function;
	const char *name;
};

struct frames {
	VEC(struct frame) list; /* starts with each location's innermost frame */
	VEC(struct function) functions;
	VEC(struct function_symbol) symbols;
	VEC(const char *) files;
	struct table function_index, symbol_index, file_index;
};

static inline const struct frame *frame_at(const struct frames *frames, uint32_t id)
{
	return &frames->list.items[id - 1];
}

void frames_resolve(struct frames *frames, const struct stacks *stacks, const struct dsos *dsos);
void frames_append(const struct frames *frames, const struct stacks *stacks,
		   struct db_loader *loader);
void frames_store_names(const struct frames *frames, struct db_loader *loader);
void frames_free(struct frames *frames);
