/* A growing string, and the escape that makes any bytes safe text. */
#pragma once

#include "base/macros.h"

#include <stddef.h>
#include <stdint.h>

/* A zeroed one is empty. `chars` ends in a NUL once anything was added; it may hold others. */
struct text {
	char *chars;
	size_t length, capacity;
};

void text_grow(struct text *text, size_t more);

static inline void text_reserve(struct text *text, size_t more)
{
	if (UNLIKELY(!text->chars || text->length + more >= text->capacity))
		text_grow(text, more);
}

static inline void text_add_char(struct text *text, char c)
{
	text_reserve(text, 1);
	char *end = text->chars + text->length++;

	end[0] = c;
	end[1] = '\0';
}

void text_add_bytes(struct text *text, const void *bytes, size_t size);
void text_add(struct text *text, const char *chars);
/* In decimal, at a fifth of the cost of text_printf(). */
void text_add_integer(struct text *text, int64_t value);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* Never NULL. */
const char *text_chars(const struct text *text);
void text_clear(struct text *text);
void text_free(struct text *text);

/*
 * The database's form of text: valid UTF-8, with each invalid byte and each byte of a control
 * character written \xNN, and a backslash doubled, so that the bytes can be recovered.
 */
void text_add_escaped(struct text *text, const void *bytes, size_t size);
/* The bytes that such text stands for. */
void text_add_unescaped(struct text *text, const char *escaped);
/* As text_add_escaped() but for backslashes, which stay single: for showing text that may be
 * escaped already. */
void text_add_printable(struct text *text, const void *bytes, size_t size);
/* A quoted JSON string whose value is the escaped form. */
void text_add_escaped_json(struct text *text, const void *bytes, size_t size);

/* Edits that turn one word into the other, ignoring case: for "did you mean". */
size_t text_distance(const char *a, const char *b);
