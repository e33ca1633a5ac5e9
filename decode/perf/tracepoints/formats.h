/* The tracepoint formats in a recording, parsed when first needed. */
#pragma once

#include "base/diag.h"
#include "decode/perf/tracepoints/fields.h"
#include "formats/perf/info.h"
#include "formats/perf/read/tracing_data.h"

/* A zeroed one is empty. */
struct tracepoint_formats {
	const uint8_t *indexed; /* the tracing data that `formats` lists */
	bool swap;
	uint8_t long_size;
	VEC(struct tracepoint_format) formats;
	VEC(struct wording *) wordings;
	struct table format_of_id;
	struct arena arena;
};

struct tracepoint_format {
	struct tracing_format source;
	const struct tracepoint *parsed;
	bool is_tried;
};

/* NULL if the recording has no usable format for it. */
const struct tracepoint *tracepoint_formats_find(struct tracepoint_formats *tracing,
						 const struct perf_info *info, uint64_t id,
						 struct diags *diags);
void tracepoint_formats_free(struct tracepoint_formats *tracing);
