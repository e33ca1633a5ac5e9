/* Cuts one file's bytes into records, unpacking COMPRESSED ones, and finds where they end. */
#pragma once

#include "formats/perf/read/file_header.h"
#include "formats/perf/read/input.h"

/* Bytes that were read but not yet framed. */
struct window {
	uint8_t *bytes;
	size_t at, end, capacity;
	uint64_t to_skip; /* of what comes next; while any is left, the window is empty */
};

struct framer {
	struct window *current; /* `plain`, or `unpacked` while a chunk lasts */
	struct window plain, unpacked;
	uint64_t position; /* of the end of `plain` in the file */
	uint64_t chunk_offset;

	struct input input;
	struct info_builder *builder;
	const char *name; /* for messages: "the file", "data.3" */
	struct data_extent data;
	bool is_unfinished; /* the header says that the recorder was killed */
	bool is_at_end;	    /* of the input */
	bool has_lost_records;

	ZSTD_DStream *zstd;
	ZSTD_inBuffer chunk;
	bool is_chunk_spent, is_inside_block;
	bool is_torn; /* the last chunk was not whole */
	uint64_t unpacked_size;

	struct framer_hash *hash; /* of every byte, across framer_open()s */
};

enum {
	STREAM_DIGEST_SIZE = 33,
};

void framer_init(struct framer *framer, struct info_builder *builder);
void framer_free(struct framer *framer);

/* Starts on a file, which may be the next of several. Takes `fd` over. */
bool framer_open(struct framer *framer, int fd, const char *name, struct error *err);
/* Before any record: fills `plain` with the first `size` bytes, or all that there are. */
bool framer_peek(struct framer *framer, size_t size, struct error *err);
/* Before any record: makes `input` seekable. */
bool framer_spool(struct framer *framer, struct error *err);
/* Before any record: says where the records lie, if they are not the whole file. */
void framer_set_extent(struct framer *framer, struct data_extent data);

/* Sets all of the record but its owner and time. At the end, says what is missing. */
enum perf_next framer_next(struct framer *framer, struct perf_record *record, struct error *err);

/* Notes, as an error, that records are missing. */
void framer_note_truncated(struct framer *framer, uint64_t offset, const char *message);
void framer_digest(const struct framer *framer, char hex[STREAM_DIGEST_SIZE]);

static inline uint64_t framer_offset(const struct framer *framer)
{
	return framer->current == &framer->plain
		       ? framer->position - (framer->plain.end - framer->plain.at)
		       : framer->chunk_offset;
}

/* The short way: frames the next record if it is a sample and at hand, but does not pass it. */
static inline bool framer_peek_sample(const struct framer *framer, bool swap,
				      struct perf_record *record)
{
	const struct window *window = framer->current;
	const uint8_t *header = window->bytes + window->at;
	const size_t held = window->end - window->at;

	if (held < RECORD_HEADER_SIZE || load_u32(header, swap) != RECORD_SAMPLE)
		return false;

	const uint16_t size = load_u16(header + RECORD_SIZE_AT, swap);

	if (size < RECORD_HEADER_SIZE || size > held)
		return false;
	record->body = header + RECORD_HEADER_SIZE;
	record->offset = framer_offset(framer);
	record->size = size - RECORD_HEADER_SIZE;
	record->type = RECORD_SAMPLE;
	record->misc = load_u16(header + RECORD_MISC_AT, swap);
	return true;
}

static inline void framer_pass_sample(struct framer *framer, const struct perf_record *record)
{
	framer->current->at += RECORD_HEADER_SIZE + record->size;
}
