#include "formats/perf/read/tracing_data.h"

#include "formats/perf/layout.h"

#include <ctype.h>

static bool take_literal(struct cursor *c, const char *literal)
{
	const uint8_t *bytes = cursor_bytes(c, strlen(literal));

	return bytes && memcmp(bytes, literal, strlen(literal)) == 0;
}

static void skip_named_file(struct cursor *c)
{
	cursor_c_string(c);
	cursor_bytes(c, cursor_u64(c));
}

bool tracing_formats_open(struct tracing_formats *formats, const uint8_t *bytes, size_t size)
{
	struct cursor *c = &formats->rest;

	*formats = (struct tracing_formats){ cursor_over(bytes, size, false), .system = "ftrace" };
	if (!take_literal(c, "\027\010Dtracing"))
		return false;
	cursor_c_string(c); /* version */
	formats->is_big_endian = cursor_u8(c);
	c->swap = formats->is_big_endian != is_big_endian(false);
	formats->long_size = cursor_u8(c);
	formats->page_size = cursor_u32(c);
	skip_named_file(c); /* header_page */
	skip_named_file(c); /* header_event */
	formats->formats_left = cursor_u32(c);
	return !c->overrun;
}

static void read_name_and_id(struct tracing_format *format)
{
	struct cursor c = cursor_over(format->text, format->size, false);

	if (!take_literal(&c, "name: "))
		return;

	const uint8_t *name = c.at;
	const uint8_t *name_end = memchr(name, '\n', c.left);

	if (!name_end || !cursor_bytes(&c, (size_t)(name_end - name)) ||
	    !take_literal(&c, "\nID: "))
		return;
	for (uint8_t digit = cursor_u8(&c); isdigit(digit); digit = cursor_u8(&c))
		format->id = format->id * 10 + (digit - '0');
	format->name = (const char *)name;
	format->name_length = (int)(name_end - name);
}

bool tracing_formats_next(struct tracing_formats *formats, struct tracing_format *out)
{
	struct cursor *c = &formats->rest;

	if (!formats->formats_left && !formats->is_past_ftrace) {
		formats->is_past_ftrace = true;
		formats->systems_left = cursor_u32(c);
	}
	for (; !formats->formats_left; formats->systems_left--) {
		if (!formats->systems_left || c->overrun)
			return false;
		formats->system = cursor_c_string(c);
		formats->formats_left = cursor_u32(c);
	}
	formats->formats_left--;

	const uint64_t size = cursor_u64(c);
	const uint8_t *text = cursor_bytes(c, size);

	if (c->overrun)
		return false;
	*out = (struct tracing_format){ formats->system, (const char *)text, .size = size };
	read_name_and_id(out);
	return true;
}
