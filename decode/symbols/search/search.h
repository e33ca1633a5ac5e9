/* What the searches for a binary and for its debug file share. */
#pragma once

#include "decode/symbols/object_state.h"

struct search {
	struct object *object;
	const struct symbolizer *symbolizer;
	const char *path;   /* as recorded, less any " (deleted)" */
	struct build_id id; /* as recorded, or else the binary's own */
	bool code_has_dwarf, debug_has_dwarf;
	const char *link_name; /* from .gnu_debuglink */
	uint32_t link_crc;
	/* The first file that was there, but would not do. */
	const struct diag_kind *refusal;
	const char *reason;
};
