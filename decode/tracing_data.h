/* The tracepoint formats in a recording, parsed when first needed. */
#pragma once

#include "base/diag.h"
#include "decode/tracepoint.h"
#include "formats/perf/info.h"

/* A zeroed one is empty. */
struct tracing_data {
	const uint8_t *indexed; /* the tracing data that `formats` lists */
	bool swap;
	uint8_t long_size;
	VEC(struct tracepoint_format) formats;
	struct table format_of_id;
	struct arena arena;
};

struct tracepoint_format {
	const char *system, *text;
	size_t size;
	const struct tracepoint *parsed;
	bool is_tried;
};

/* NULL if the recording has no usable format for it. */
const struct tracepoint *tracing_data_find(struct tracing_data *tracing,
					   const struct perf_info *info, uint64_t id,
					   struct diags *diags);
void tracing_data_free(struct tracing_data *tracing);
