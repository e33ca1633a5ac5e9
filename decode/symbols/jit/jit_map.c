/* perf-PID.map. */
#include "decode/symbols/jit/jit_parse.h"

#include <ctype.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct span {
	const char *at, *end;
};

static bool skip_prefix(struct span *span, const char *prefix)
{
	const size_t length = strlen(prefix);

	if ((size_t)(span->end - span->at) < length || memcmp(span->at, prefix, length) != 0)
		return false;
	span->at += length;
	return true;
}

static void trim(struct span *span)
{
	while (span->at < span->end && isblank((unsigned char)*span->at))
		span->at++;
	while (span->at < span->end && isblank((unsigned char)span->end[-1]))
		span->end--;
}

static struct span take_line(struct span *text)
{
	const char *start = text->at;

	while (text->at < text->end && *text->at != '\n' && *text->at != '\r')
		text->at++;

	struct span line = { start, text->at };

	skip_prefix(text, "\r");
	skip_prefix(text, "\n");
	skip_prefix(&line, BYTE_ORDER_MARK);
	trim(&line);
	return line;
}

/* A hexadecimal number, and the blanks that must follow it. */
static bool take_number(struct span *line, uint64_t *value)
{
	if (!skip_prefix(line, "0x"))
		skip_prefix(line, "0X");

	const char *first = line->at;

	for (*value = 0; line->at < line->end && isxdigit((unsigned char)*line->at); line->at++) {
		const int digit = tolower((unsigned char)*line->at);

		if (*value > UINT64_MAX / 16)
			return false;
		*value = *value * 16 + (uint64_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
	}
	if (line->at == first || line->at == line->end || !isblank((unsigned char)*line->at))
		return false;
	trim(line);
	return true;
}

void jit_map_parse(const void *bytes, size_t size, struct jit_code *code, struct jit_damage *damage)
{
	struct span text = { bytes, (const char *)bytes + size };

	for (uint64_t number = 1; text.at < text.end; number++) {
		struct span line = take_line(&text);
		struct jit_piece piece = { 0 };
		uint64_t length;

		if (line.at == line.end)
			continue;
		if (!take_number(&line, &piece.start) || !take_number(&line, &length)) {
			jit_damage_add(damage, number,
				       "not a hexadecimal start and size, then a name");
			continue;
		}
		piece.last = jit_last_address(piece.start, length);
		piece.name = arena_strndup(&code->arena, line.at, (size_t)(line.end - line.at));
		if (!jit_code_add(code, piece)) {
			jit_damage_add(damage, number, "too many entries");
			return;
		}
	}
}
