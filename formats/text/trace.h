/* A tracepoint's fields, from the words in which perf script prints them. */
#pragma once

#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

enum {
	TRACE_MOST_FIELDS = 32,
};

struct trace_field {
	const char *name, *text; /* neither ends in a NUL */
	size_t name_length, length;
	bool is_number;
	int64_t number;
};

/* An array is a run of fields of one name. */
struct trace_fields {
	struct trace_field items[TRACE_MOST_FIELDS];
	size_t count;
};

/* The fields point into `text`. What has no known form becomes the one field "text". */
void trace_parse(const char *event, const char *text, struct trace_fields *fields);
/* Text comes as its first eight bytes, the first of them lowest. */
bool trace_number(const struct trace_fields *fields, const char *name, uint32_t index,
		  int64_t *value);
void trace_add_json(const struct trace_fields *fields, struct text *json);
