#include "base/text.h"

#include "base/alloc.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
	LONGEST_INTEGER = 24, /* with its sign and NUL, rounded up */
};

void text_grow(struct text *text, size_t more)
{
	text->capacity = MAX(text->length + more + 64, text->capacity * 2);
	text->chars = xreallocarray(text->chars, text->capacity, 1);
}

void text_add_bytes(struct text *text, const void *bytes, size_t size)
{
	text_reserve(text, size);
	if (size)
		memcpy(text->chars + text->length, bytes, size);
	text->length += size;
	text->chars[text->length] = '\0';
}

void text_add(struct text *text, const char *chars)
{
	text_add_bytes(text, chars, strlen(chars));
}

void text_add_integer(struct text *text, int64_t value)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	char digits[2 * LONGEST_INTEGER] = { 0 };
	char *const end = digits + LONGEST_INTEGER, *at = end;
	uint64_t left = value < 0 ? -(uint64_t)value : (uint64_t)value;

	for (; left >= 100; left /= 100)
		memcpy(at -= 2, pairs + left % 100 * 2, 2);
	memcpy(at - 2, pairs + left * 2, 2);
	at -= left < 10 ? 1 : 2;
	if (value < 0)
		*--at = '-';
	/* A copy of a fixed size needs no call. It brings the closing NUL along. */
	text_reserve(text, LONGEST_INTEGER);
	memcpy(text->chars + text->length, at, LONGEST_INTEGER);
	text->length += (size_t)(end - at);
}

void text_printf(struct text *text, const char *format, ...)
{
	for (size_t needed = 0;;) {
		va_list args;

		text_reserve(text, needed);
		const size_t room = text->capacity - text->length;

		va_start(args, format);
		const int length = vsnprintf(text->chars + text->length, room, format, args);
		va_end(args);
		if (length < 0)
			alloc_exhausted();
		needed = (size_t)length;
		if (needed < room) {
			text->length += needed;
			return;
		}
	}
}

const char *text_chars(const struct text *text)
{
	return text->chars ? text->chars : "";
}

void text_clear(struct text *text)
{
	text->length = 0;
	if (text->chars)
		text->chars[0] = '\0';
}

void text_free(struct text *text)
{
	free(text->chars);
	*text = (struct text){ 0 };
}

/* The length of the UTF-8 character at `at`, or 0 if it is invalid or a control. */
static size_t printable_length(const uint8_t *at, size_t left)
{
	static const uint32_t lowest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };

	if (at[0] < 0x80)
		return at[0] >= ' ' && at[0] != 0x7f;
	if (at[0] < 0xc2 || at[0] > 0xf4)
		return 0;
	const size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
	uint32_t code = at[0] & (0x7fU >> length);

	if (length > left)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (at[i] & 0x3f);
	}
	const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;

	return code < lowest[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

struct spelling {
	const char *backslash, *quote, *before_hex;
};

static void add_spelled(struct text *text, const uint8_t *bytes, size_t size,
			const struct spelling *spelling)
{
	size_t copied = 0;

	for (size_t i = 0; i < size;) {
		const size_t length = printable_length(bytes + i, size - i);

		if (length && bytes[i] != '\\' && bytes[i] != '"') {
			i += length;
			continue;
		}
		text_add_bytes(text, bytes + copied, i - copied);
		if (length)
			text_add(text, bytes[i] == '"' ? spelling->quote : spelling->backslash);
		else
			text_printf(text, "%s%02x", spelling->before_hex, bytes[i]);
		copied = ++i;
	}
	text_add_bytes(text, size ? bytes + copied : bytes, size - copied);
}

void text_add_escaped(struct text *text, const void *bytes, size_t size)
{
	add_spelled(text, bytes, size, &(const struct spelling){ "\\\\", "\"", "\\x" });
}

void text_add_unescaped(struct text *text, const char *escaped)
{
	for (const char *at = escaped; *at; at++) {
		if (at[0] == '\\' && at[1] == 'x' && at[2] && at[3]) {
			text_add_char(text,
				      (char)strtoul((const char[]){ at[2], at[3], 0 }, NULL, 16));
			at += 3;
		} else {
			at += at[0] == '\\' && at[1];
			text_add_char(text, *at);
		}
	}
}

void text_add_printable(struct text *text, const void *bytes, size_t size)
{
	add_spelled(text, bytes, size, &(const struct spelling){ "\\", "\"", "\\x" });
}

void text_add_escaped_json(struct text *text, const void *bytes, size_t size)
{
	text_add_char(text, '"');
	add_spelled(text, bytes, size, &(const struct spelling){ "\\\\\\\\", "\\\"", "\\\\x" });
	text_add_char(text, '"');
}

size_t text_distance(const char *a, const char *b)
{
	const size_t width = strlen(b);
	size_t *row = xcalloc(width + 1, sizeof(*row));

	for (size_t j = 0; j <= width; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= width; j++) {
			const size_t replaced =
				diagonal + (tolower((uint8_t)*a) != tolower((uint8_t)b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	const size_t distance = row[width];

	free(row);
	return distance;
}
