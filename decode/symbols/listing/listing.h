/* The instructions of a binary's functions, each with its source line and inlined calls. */
#pragma once

#include "base/arena.h"
#include "base/diag.h"
#include "base/error.h"
#include "decode/symbols/object_spec.h"
#include "decode/symbols/symbol_query.h"
#include "formats/perf/info.h"

/* A place in a function that is to be listed. */
struct listing_anchor {
	uint64_t offset;
	const char *symbol; /* what the conversion found there, or NULL */
	bool wants_all;	    /* passed on to each instruction of the function */
};

struct listed_instruction {
	uint64_t address; /* in the binary, as objdump shows it */
	const char *text;
	bool is_wanted;
};

/* Set the first four members, and zero the rest. */
struct listing {
	struct perf_info machine; /* its hostname, kernel_release and arch */
	struct object_spec spec;
	const struct symbol_options *options;
	const char *objdump; /* NULL: any */

	VEC(struct listed_instruction) instructions;
	VEC(struct symbol_query) places; /* of each of those */
	const char *doubt;		 /* why it may not be the recorded binary, or NULL */

	struct arena arena;
	struct diags diags;
	struct workers *workers;
	struct symbolizer *symbolizer;
};

/* Looks for the binary as a conversion does, and so refuses another build. Offsets must rise. */
bool listing_make(struct listing *listing, const struct listing_anchor *anchors, size_t count,
		  struct error *err);
void listing_free(struct listing *listing);
