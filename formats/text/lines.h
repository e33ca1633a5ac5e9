/* Text a line at a time, in bounded memory. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define LONGEST_LINE MIB(4)

/* Set `read` and `context` in a zeroed one. */
struct lines {
	/* Gives some bytes; 0 at the end, and -1 on an error. */
	ssize_t (*read)(void *context, char *bytes, size_t size, struct error *err);
	void *context;

	uint64_t number, offset; /* of the line last given; the first is line 1 */
	bool has_failed;

	char *buffer;
	size_t at, end, capacity;
	uint64_t buffer_offset;
	bool is_at_end;
};

/* Before the first line: a copy of the first few hundred, for free(). NULL on an error. */
char *lines_preview(struct lines *lines, struct error *err);
/* Without its ending and trailing blanks, to be changed at will. NULL at the end or an error. */
char *lines_next(struct lines *lines, struct error *err);
void lines_free(struct lines *lines);
