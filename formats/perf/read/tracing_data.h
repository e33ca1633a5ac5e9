/* Walks the tracepoint formats in a recording's tracing data. Pointers borrow from that data. */
#pragma once

#include "base/cursor.h"

struct tracing_formats {
	struct cursor rest; /* overrun once damage is met */
	bool is_big_endian;
	uint8_t long_size;
	uint32_t page_size;

	const char *system;
	uint32_t formats_left, systems_left;
	bool is_past_ftrace;
};

struct tracing_format {
	const char *system;
	const char *text; /* tracefs's "format" file; not NUL-terminated */
	size_t size;
	const char *name; /* NULL if the text does not start with a name and an id */
	int name_length;
	uint64_t id;
};

/* False if it is not tracing data. */
bool tracing_formats_open(struct tracing_formats *formats, const uint8_t *bytes, size_t size);
bool tracing_formats_next(struct tracing_formats *formats, struct tracing_format *out);
