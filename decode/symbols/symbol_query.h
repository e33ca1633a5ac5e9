/* An address to be named, and its answer. */
#pragma once

#include "base/vec.h"

#include <stdint.h>

struct object;

/* One level of inlining. Strings last as long as the symbolizer, and are NULL when unknown. */
struct symbol_frame {
	const char *function, *linkage_name, *file;
	uint32_t line;	     /* 0: unknown */
	uint32_t defined_at; /* the line in `defined_in` */
	const char *defined_in;
	const char *symbol;   /* as perf shows it; for an inlined call, its out-of-line copy's */
	const char *local_to; /* tells a static function from others of its name; mostly its file */
};

struct symbol_query {
	struct object *object;
	uint64_t offset;  /* for a caller, already inside its call instruction */
	uint32_t version; /* from object_code_version() */
	/* The answer: innermost first, all but the last inlined. Empty without a name. */
	uint32_t frame_count;
	const struct symbol_frame *frames;
	bool has_symbol_offset;
	uint32_t symbol_offset; /* from the start of the symbol that holds `offset` */
};

/* A query, at its address in the binary. */
struct code_point {
	uint64_t address;
	struct symbol_query *query; /* with its one frame from the symbol table, or none */
};

typedef VEC(struct code_point) point_list;
typedef VEC(uint64_t) address_list;
