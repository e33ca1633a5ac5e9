#include "formats/text/lines.h"

#include "base/alloc.h"
#include "formats/text/words.h"

#include <inttypes.h>

enum {
	PREVIEW_SIZE = KIB(128),
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

static bool read_more(struct lines *lines, struct error *err)
{
	if (lines->at) {
		memmove(lines->buffer, lines->buffer + lines->at, lines->end - lines->at);
		lines->buffer_offset += lines->at;
		lines->end -= lines->at;
		lines->at = 0;
	}
	if (lines->end >= LONGEST_LINE)
		return fail(err, "line %" PRIu64 " is longer than %llu MiB, which is pconv's limit",
			    lines->number + 1, LONGEST_LINE / MIB(1));
	if (lines->end == lines->capacity) {
		lines->capacity = MAX(2 * lines->capacity, PREVIEW_SIZE);
		lines->buffer = xreallocarray(lines->buffer, lines->capacity + 1, 1);
	}
	const ssize_t got = lines->read(lines->context, lines->buffer + lines->end,
					lines->capacity - lines->end, err);

	lines->end += (size_t)MAX(got, 0);
	lines->buffer[lines->end] = 0;
	lines->is_at_end = got == 0;
	return got >= 0;
}

char *lines_preview(struct lines *lines, struct error *err)
{
	while (lines->end < PREVIEW_SIZE && !lines->is_at_end)
		if (!read_more(lines, err))
			return NULL;
	if (starts_with(lines->buffer, byte_order_mark))
		lines->at = strlen(byte_order_mark);
	char *copy = xstrdup(lines->buffer + lines->at);
	char *last_break = strrchr(copy, '\n');

	if (last_break && !lines->is_at_end)
		*last_break = 0;
	return copy;
}

char *lines_next(struct lines *lines, struct error *err)
{
	char *end;

	while (!(end = memchr(lines->buffer + lines->at, '\n', lines->end - lines->at)) &&
	       !lines->is_at_end) {
		lines->has_failed = !read_more(lines, err);
		if (lines->has_failed)
			return NULL;
	}
	if (lines->at == lines->end)
		return NULL;
	char *line = lines->buffer + lines->at;
	const size_t length = end ? (size_t)(end - line) : lines->end - lines->at;

	lines->number++;
	lines->offset = lines->buffer_offset + lines->at;
	lines->at += length + (end != NULL);
	line[length] = 0;
	if (strlen(line) == length)
		return trim_end(line);
	error_set(err, "line %" PRIu64 " holds a NUL byte, so the text is damaged", lines->number);
	lines->has_failed = true;
	return NULL;
}

void lines_free(struct lines *lines)
{
	free(lines->buffer);
}
