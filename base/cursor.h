/*
 * A checked reader of bytes in either order. A read past the end gives zero and sets `overrun`:
 * read the fields, then check once. Check a count with cursor_holds() before looping on it.
 */
#pragma once

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const uint8_t *at;
	size_t left;
	bool swap; /* the bytes are in the other order than this machine's */
	bool overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t size, bool swap)
{
	return (struct cursor){ .at = bytes, .left = size, .swap = swap };
}

static inline bool cursor_holds(const struct cursor *c, uint64_t count, size_t item_size)
{
	return count <= c->left / item_size;
}

/* Steps over `count` items and gives the first, or NULL when they do not fit. */
static inline const uint8_t *cursor_items(struct cursor *c, uint64_t count, size_t item_size)
{
	const uint8_t *start = c->at;

	if (UNLIKELY(!cursor_holds(c, count, item_size))) {
		c->overrun = true;
		c->left = 0;
		return NULL;
	}
	if (count) {
		c->at += count * item_size;
		c->left -= count * item_size;
	}
	return start;
}

static inline const uint8_t *cursor_bytes(struct cursor *c, uint64_t size)
{
	return cursor_items(c, size, 1);
}

#define CURSOR_DEFINE_READERS(bits)                                                                \
	static inline uint##bits##_t load_u##bits(const void *bytes, bool swap)                    \
	{                                                                                          \
		uint##bits##_t value;                                                              \
		memcpy(&value, bytes, sizeof(value));                                              \
		return swap ? __builtin_bswap##bits(value) : value;                                \
	}                                                                                          \
	static inline uint##bits##_t cursor_u##bits(struct cursor *c)                              \
	{                                                                                          \
		const uint8_t *bytes = cursor_bytes(c, (bits) / 8);                                \
		return bytes ? load_u##bits(bytes, c->swap) : 0;                                   \
	}

/* load_u16(), cursor_u16() and so on. No alignment is needed. */
CURSOR_DEFINE_READERS(16)
CURSOR_DEFINE_READERS(32)
CURSOR_DEFINE_READERS(64)

static inline uint8_t cursor_u8(struct cursor *c)
{
	const uint8_t *byte = cursor_bytes(c, 1);

	return byte ? *byte : 0;
}
