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

struct stream {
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

	struct stream_hash *hash; /* of every byte, across stream_open()s */
};

enum {
	STREAM_DIGEST_SIZE = 33,
};

void stream_init(struct stream *stream, struct info_builder *builder);
void stream_free(struct stream *stream);

/* Starts on a file, which may be the next of several. Takes `fd` over. */
bool stream_open(struct stream *stream, int fd, const char *name, struct error *err);
/* Before any record: fills `plain` with the first `size` bytes, or all that there are. */
bool stream_peek(struct stream *stream, size_t size, struct error *err);
/* Before any record: makes `input` seekable. */
bool stream_spool(struct stream *stream, struct error *err);
/* Before any record: says where the records lie, if they are not the whole file. */
void stream_set_extent(struct stream *stream, struct data_extent data);

/* Sets all of the record but its owner and time. At the end, says what is missing. */
enum perf_next stream_next(struct stream *stream, struct perf_record *record, struct error *err);

/* Notes, as an error, that records are missing. */
void stream_note_truncated(struct stream *stream, uint64_t offset, const char *message);
void stream_digest(const struct stream *stream, char hex[STREAM_DIGEST_SIZE]);

static inline uint64_t stream_offset(const struct stream *stream)
{
	return stream->current == &stream->plain
		       ? stream->position - (stream->plain.end - stream->plain.at)
		       : stream->chunk_offset;
}

/* The short way: frames the next record if it is a sample and at hand, but does not pass it. */
static inline bool stream_peek_sample(const struct stream *stream, bool swap,
				      struct perf_record *record)
{
	const struct window *window = stream->current;
	const uint8_t *header = window->bytes + window->at;
	const size_t held = window->end - window->at;

	if (held < RECORD_HEADER_SIZE || load_u32(header, swap) != RECORD_SAMPLE)
		return false;

	const uint16_t size = load_u16(header + RECORD_SIZE_AT, swap);

	if (size < RECORD_HEADER_SIZE || size > held)
		return false;
	record->body = header + RECORD_HEADER_SIZE;
	record->offset = stream_offset(stream);
	record->size = size - RECORD_HEADER_SIZE;
	record->type = RECORD_SAMPLE;
	record->misc = load_u16(header + RECORD_MISC_AT, swap);
	return true;
}

static inline void stream_pass_sample(struct stream *stream, const struct perf_record *record)
{
	stream->current->at += RECORD_HEADER_SIZE + record->size;
}
