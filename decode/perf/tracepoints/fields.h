/* One tracepoint's layout, and the values of its fields. */
#pragma once

#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

enum field_shape {
	FIELD_NUMBER,
	FIELD_STRING,
	FIELD_ARRAY,
};

enum field_place {
	PLACE_FIXED,
	PLACE_REST,	/* runs to the end of the data */
	PLACE_DYNAMIC,	/* a u32 holds its offset and length */
	PLACE_RELATIVE, /* likewise, counted from the end of that u32 */
};

struct tracepoint_field {
	const char *name;
	const char *key; /* the name as JSON, with its colon */
	uint32_t key_length;
	uint32_t offset, size, element_size;
	enum field_shape shape;
	enum field_place place;
	bool is_signed;
};

struct tracepoint {
	const char *name;		       /* "sched:sched_switch" */
	const struct tracepoint_field *fields; /* without common_* */
	size_t field_count;
	bool swap;
	struct wording *wording; /* NULL if its print format has no words */
};

enum tracepoint_fit {
	FIT_EXACT,
	FIT_BYTES_LEFT_OVER, /* more than padding */
	FIT_TOO_SHORT,	     /* what does not fit is null */
};

enum tracepoint_fit tracepoint_add_json(const struct tracepoint *tracepoint, const uint8_t *raw,
					size_t size, struct text *json);
/* A number, an element of an array, or the first eight bytes of text with the first lowest. */
bool tracepoint_element(const struct tracepoint *tracepoint, const char *field, uint32_t index,
			const uint8_t *raw, size_t size, int64_t *value);

static inline bool tracepoint_number(const struct tracepoint *tracepoint, const char *field,
				     const uint8_t *raw, size_t size, int64_t *value)
{
	return tracepoint_element(tracepoint, field, 0, raw, size, value);
}
