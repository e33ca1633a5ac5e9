/*
 * Recordings built byte by byte, in either order, without pconv's writer: the reader's tests
 * must not share its mistakes. And a reading of such bytes, as dump text.
 */
#pragma once

#include "base/text.h"
#include "formats/perf/read/records.h"

struct raw {
	struct text bytes;
	bool is_big;
	size_t record_at;
};

void raw_free(struct raw *raw);
/* Each of `values` in `size` bytes. */
void raw_numbers(struct raw *raw, size_t size, const uint64_t *values, size_t count);
#define RAW_NUMBERS(raw, size, ...)                                                                \
	raw_numbers(raw, size, (const uint64_t[]){ __VA_ARGS__ },                                  \
		    sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))
#define RAW8(raw, ...) RAW_NUMBERS(raw, 1, __VA_ARGS__)
#define RAW16(raw, ...) RAW_NUMBERS(raw, 2, __VA_ARGS__)
#define RAW32(raw, ...) RAW_NUMBERS(raw, 4, __VA_ARGS__)
#define RAW64(raw, ...) RAW_NUMBERS(raw, 8, __VA_ARGS__)
/* Overwrites a number. */
void raw_patch(struct raw *raw, size_t at, size_t size, uint64_t value);
void raw_append(struct raw *raw, const struct raw *more);
/* With a NUL, padded to whole words; the second form has its length before it. */
void raw_string(struct raw *raw, const char *string);
void raw_header_string(struct raw *raw, const char *string);
/* A word of C bitfields, from pairs of a width and a value. */
void raw_bitfields(struct raw *raw, const uint64_t (*fields)[2], size_t count);

void raw_begin(struct raw *raw, uint32_t type, uint16_t misc);
void raw_end(struct raw *raw);
/* A record whose body is all words. */
#define RAW_RECORD(raw, type, ...) (raw_begin(raw, type, 0), RAW64(raw, __VA_ARGS__), raw_end(raw))

/* Cut or zero-padded to its `size`, which is 128 if not given. */
void raw_attr(struct raw *raw, struct perf_attr attr);
struct raw raw_pipe(bool is_big);
/* An ATTR record. An `id` of 0 is none. */
void raw_pipe_event(struct raw *raw, struct perf_attr attr, uint64_t id);

/* Event n has the id n + 1. A feature is present if it has bytes. */
struct raw_file {
	bool is_big, has_early_magic, has_short_header, has_short_longs, is_killed;
	struct perf_attr attrs[4];
	size_t attr_count;
	struct raw event_types, data, features[FEATURE_BITS];
	size_t data_at; /* set by raw_file_bytes() */
};

/* Makes each part empty, and of the given order. */
void raw_file_init(struct raw_file *file, bool is_big);
/* Frees the parts. */
struct raw raw_file_bytes(struct raw_file *file);

struct reading {
	struct text dump; /* the records, the info, the counts, then "diagnostic CODE" lines */
	struct error error;
	bool has_failed, is_complete;
	size_t samples;
};

struct reading raw_read(const void *bytes, size_t size);
void reading_free(struct reading *reading);

/*
 * Reads and frees `raw`. Its dump, or its error, must hold each of the texts, but none that
 * follows a "!". A record that has a time ends in " @TIME".
 */
#define RAW_EXPECT(raw, ...) raw_expect(raw, (const char *const[]){ __VA_ARGS__, NULL })
void raw_expect(struct raw *raw, const char *const *texts);

/* A cmocka test that runs once with each value of `is_big`. */
#define TEST_BOTH_ORDERS(name)                                                                     \
	static void name##_in(bool is_big);                                                        \
	TEST(name)                                                                                 \
	{                                                                                          \
		name##_in(false);                                                                  \
		name##_in(true);                                                                   \
	}                                                                                          \
	static void name##_in(bool is_big)
