#include "decode/symbols/names/rust_legacy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
	HASH_DIGITS = 16,
	LAST_ASCII = 0x7f,
	LAST_CODE_POINT = 0x10ffff,
};

static void add_utf8(struct text *text, unsigned long point)
{
	const unsigned more = (point > LAST_ASCII) + (point > 0x7ff) + (point > 0xffff);

	text_add_char(text, (char)((more ? 0xff80U >> more : 0) | point >> 6 * more));
	for (unsigned left = more; left--;)
		text_add_char(text, (char)(0x80 | (point >> 6 * left & 0x3f)));
}

/* Adds what the escape at the start of `at` stands for. Gives its length, or 0 if there is none. */
static size_t add_escape(struct text *text, const char *at)
{
	static const char *const escapes[][2] = {
		{ "..", "::" },	 { "$SP$", "@" }, { "$BP$", "*" }, { "$RF$", "&" }, { "$LT$", "<" },
		{ "$GT$", ">" }, { "$LP$", "(" }, { "$RP$", ")" }, { "$C$", "," },
	};
	char *end;

	for (size_t i = 0; i < COUNT_OF(escapes); i++) {
		if (strncmp(at, escapes[i][0], strlen(escapes[i][0])) == 0) {
			text_add(text, escapes[i][1]);
			return strlen(escapes[i][0]);
		}
	}
	if (at[0] != '$' || at[1] != 'u' || !isxdigit((unsigned char)at[2]))
		return 0;
	const unsigned long point = strtoul(at + 2, &end, 16);

	if (*end != '$' || !point || point > LAST_CODE_POINT)
		return 0;
	add_utf8(text, point);
	return (size_t)(end + 1 - at);
}

static void add_segment(struct text *text, const char *at, const char *end)
{
	/* An underscore keeps a segment from starting with an escape. */
	at += at[0] == '_' && at[1] == '$';
	while (at < end) {
		const size_t length = *at == '$' || *at == '.' ? add_escape(text, at) : 0;

		if (!length)
			text_add_char(text, *at);
		at += length ?: 1;
	}
}

static bool is_hash(const char *segment, size_t length)
{
	return length == 1 + HASH_DIGITS && segment[0] == 'h' &&
	       strspn(segment + 1, "0123456789abcdef") == HASH_DIGITS && segment[length] == 'E' &&
	       (!segment[length + 1] || segment[length + 1] == '.');
}

bool rust_legacy_demangle(const char *name, struct text *text)
{
	if (strncmp(name, "_ZN", strlen("_ZN")) != 0 || !strstr(name, "17h"))
		return false;
	for (const char *at = name + strlen("_ZN"); isdigit((unsigned char)*at);) {
		char *segment;
		const size_t length = strtoul(at, &segment, 10);

		if (!length || strnlen(segment, length) < length)
			return false;
		if (is_hash(segment, length))
			return text->length;
		if (text->length)
			text_add(text, "::");
		at = segment + length;
		add_segment(text, segment, at);
	}
	return false;
}
