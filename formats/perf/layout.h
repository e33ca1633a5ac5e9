/* Where things lie in perf.data: what the reader's parts share. */
#pragma once

#include "formats/perf/read/records.h"

enum {
	WORD_SIZE = sizeof(uint64_t),
	RECORD_HEADER_SIZE = 8,
	RECORD_MISC_AT = 4,
	RECORD_SIZE_AT = 6,
	ATTR_FIRST_SIZE = 64,
	BUILD_ID_FIELD_SIZE = 24,
	TRAILER_FIELDS = SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU |
			 SAMPLE_IDENTIFIER,
	/* Those that start a sample, one word each. */
	FIXED_FIELDS = TRAILER_FIELDS | SAMPLE_IP | SAMPLE_ADDR | SAMPLE_PERIOD,
};

static inline bool is_big_endian(bool swap)
{
	return swap != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

static inline uint32_t count_bits(uint64_t bits)
{
	return (uint32_t)__builtin_popcountll(bits);
}

static inline uint64_t trailer_fields(const struct perf_attr *attr)
{
	return attr->flags & ATTR_SAMPLE_ID_ALL ? attr->sample_type & TRAILER_FIELDS : 0;
}

/* The fields of a perf_origin read under this sample_type. */
static inline uint64_t origin_fields(uint64_t sample_type)
{
	return (sample_type & TRAILER_FIELDS & ~(uint64_t)SAMPLE_IDENTIFIER) |
	       (sample_type & SAMPLE_IDENTIFIER ? SAMPLE_ID : 0);
}

static inline struct cursor record_cursor(const struct perf_info *info,
					  const struct perf_record *record)
{
	return cursor_over(record->body, record->size, info->swap);
}

static inline struct perf_words cursor_words(struct cursor *c, uint64_t count)
{
	const uint8_t *bytes = cursor_items(c, count, WORD_SIZE);

	return (struct perf_words){ bytes, bytes ? (uint32_t)count : 0, c->swap };
}

static inline double cursor_double(struct cursor *c)
{
	const uint64_t bits = cursor_u64(c);
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* A NUL-terminated string, or "" and an overrun. */
static inline const char *cursor_c_string(struct cursor *c)
{
	const size_t length = c->left ? strnlen((const char *)c->at, c->left) : 0;
	const uint8_t *chars = cursor_bytes(c, length + 1);

	return chars ? (const char *)chars : "";
}

/* The fewest bytes that a kernel record, other than a sample, has before its trailer. */
uint64_t perf_payload_size(const struct perf_info *info, const struct perf_record *record);

/* Counter values laid out by `format`, an attr's read_format. */
void perf_take_read(struct cursor *c, uint64_t format, struct perf_read *out);

/* Decodes an attr of `size` bytes. False if it sets something past the fields known here. */
bool perf_attr_decode(const uint8_t *bytes, size_t size, bool swap, struct perf_attr *out);
