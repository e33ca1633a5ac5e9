#include "formats/perf/read/framing.h"

#include "formats/perf/limits.h"
#include "formats/perf/names.h"
#include "formats/perf/read/identify.h"

#include <inttypes.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const struct diag_kind unfinished = { "unfinished", SEVERITY_ERROR };
static const struct diag_kind truncated = { "truncated", SEVERITY_ERROR };
static const struct diag_kind damaged = { "damaged", SEVERITY_ERROR };
static const struct diag_kind wrapper_cut = { "wrapper_cut", SEVERITY_WARNING };
static const struct diag_kind wrapper_tail = { "wrapper_tail", SEVERITY_WARNING };
static const struct diag_kind stray_text = { "stray_text", SEVERITY_WARNING };

enum {
	WINDOW_SIZE = KIB(256), /* stays in the L2 cache */
	ZSTD_BLOCK_HEADER_SIZE = 3,
	TEXT_PROOF = 3, /* no record type has this many bytes of text */
};

struct stream_hash {
	XXH3_state_t state;
};

enum step {
	STEP_RECORD,
	STEP_AGAIN,
	STEP_END,
	STEP_ERROR,
};

static void window_init(struct window *window)
{
	*window = (struct window){ .bytes = xmalloc(WINDOW_SIZE), .capacity = WINDOW_SIZE };
}

static size_t held(const struct window *window)
{
	return window->end - window->at;
}

/* Makes room after what it holds, growing only for a record that fills it. Gives how much. */
static size_t make_room(struct window *window)
{
	if (window->at) {
		memmove(window->bytes, window->bytes + window->at, held(window));
		window->end = held(window);
		window->at = 0;
	}
	if (window->end == window->capacity) {
		window->capacity *= 2;
		window->bytes = xreallocarray(window->bytes, window->capacity, 1);
	}
	return window->capacity - window->end;
}

static void skip(struct window *window, uint64_t size)
{
	const size_t now = MIN(size, held(window));

	window->at += now;
	window->to_skip = size - now;
}

void stream_init(struct stream *stream, struct info_builder *builder)
{
	*stream = (struct stream){ .builder = builder, .current = &stream->plain };
	stream->hash = aligned_alloc(_Alignof(struct stream_hash), sizeof(struct stream_hash));
	if (!stream->hash)
		alloc_exhausted();
	memset(stream->hash, 0, sizeof(struct stream_hash));
	XXH3_128bits_reset(&stream->hash->state);
	window_init(&stream->plain);
	window_init(&stream->unpacked);
}

void stream_free(struct stream *stream)
{
	input_close(&stream->input);
	ZSTD_freeDStream(stream->zstd);
	free(stream->hash);
	free(stream->plain.bytes);
	free(stream->unpacked.bytes);
}

static void rewind_windows(struct stream *stream)
{
	stream->plain.at = stream->plain.end = stream->plain.to_skip = 0;
	stream->unpacked.at = stream->unpacked.end = stream->unpacked.to_skip = 0;
	stream->current = &stream->plain;
	stream->position = 0;
	stream->is_at_end = false;
}

bool stream_open(struct stream *stream, int fd, const char *name, struct error *err)
{
	input_close(&stream->input);
	rewind_windows(stream);
	stream->name = name;
	stream->data = (struct data_extent){ 0, DATA_END_UNKNOWN };
	stream->is_unfinished = stream->is_torn = false;
	stream->is_chunk_spent = stream->is_inside_block = false;
	stream->unpacked_size = 0;
	if (stream->zstd)
		ZSTD_DCtx_reset(stream->zstd, ZSTD_reset_session_only);
	return input_open(&stream->input, fd, err);
}

/* Reads up to `most` more bytes into `plain`. */
static bool read_more(struct stream *stream, uint64_t most, struct error *err)
{
	struct window *window = &stream->plain;
	const size_t room = make_room(window);
	uint8_t *fresh = window->bytes + window->end;
	const ssize_t got = input_read(&stream->input, fresh, MIN(room, most), err);

	if (got < 0)
		return false;
	XXH3_128bits_update(&stream->hash->state, fresh, (size_t)got);
	stream->is_at_end = got == 0;
	stream->position += (uint64_t)got;
	window->end += (size_t)got;
	skip(window, window->to_skip);
	return true;
}

static bool has_more_data(const struct stream *stream)
{
	return !stream->is_at_end && stream->position < stream->data.end;
}

static bool fill(struct stream *stream, size_t size, struct error *err)
{
	while (held(&stream->plain) < size && has_more_data(stream))
		if (!read_more(stream, stream->data.end - stream->position, err))
			return false;
	return true;
}

bool stream_peek(struct stream *stream, size_t size, struct error *err)
{
	while (held(&stream->plain) < size && !stream->is_at_end)
		if (!read_more(stream, size - held(&stream->plain), err))
			return false;
	return true;
}

bool stream_spool(struct stream *stream, struct error *err)
{
	if (!input_spool(&stream->input, stream->plain.bytes, stream->plain.end, err))
		return false;
	rewind_windows(stream);
	XXH3_128bits_reset(&stream->hash->state);
	return true;
}

void stream_set_extent(struct stream *stream, struct data_extent data)
{
	stream->data = data;
	stream->is_unfinished = data.end == DATA_END_UNKNOWN && !stream->builder->info.is_pipe;
	skip(&stream->plain, data.start);
}

void stream_digest(const struct stream *stream, char hex[STREAM_DIGEST_SIZE])
{
	const XXH128_hash_t hash = XXH3_128bits_digest(&stream->hash->state);

	snprintf(hex, STREAM_DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static void note_loss(struct stream *stream, const struct diag_kind *kind, uint64_t offset,
		      const char *message)
{
	stream->has_lost_records = true;
	diag_note(stream->builder->diags, kind, offset, "%s", message);
}

void stream_note_truncated(struct stream *stream, uint64_t offset, const char *message)
{
	note_loss(stream, &truncated, offset, message);
}

static enum step stop_at_damage(struct stream *stream, const char *cause)
{
	AUTO_FREE char *message = xasprintf("%s is damaged at offset %" PRIu64 " (%s); only the "
					    "records before that were read",
					    stream->name, stream_offset(stream), cause);

	/* What follows a killed recorder's last record is whatever the disk held. */
	if (!stream->is_unfinished)
		note_loss(stream, &damaged, stream_offset(stream), message);
	return STEP_END;
}

/* The bytes that the record at the window's start takes, as far as those held can tell. */
static uint64_t record_extent(const struct window *window, bool swap)
{
	struct cursor c = cursor_over(window->bytes + window->at, held(window), swap);
	const uint32_t type = cursor_u32(&c);
	const uint16_t misc = cursor_u16(&c);
	const uint16_t size = cursor_u16(&c);

	if (c.overrun)
		return RECORD_HEADER_SIZE;
	if (type >= RECORD_SIMPLEPERF_KALLSYMS && type <= RECORD_SIMPLEPERF_LAST)
		return (uint64_t)misc << 16 | size;
	/* perf puts the payload after the record; simpleperf counts it in. */
	if (type == RECORD_TRACING_DATA && size >= RECORD_HEADER_SIZE + sizeof(uint32_t) &&
	    size <= RECORD_HEADER_SIZE + WORD_SIZE)
		return (uint64_t)size + cursor_u32(&c);
	return size;
}

static void start_chunk(struct stream *stream, uint32_t type, struct cursor body, uint64_t offset)
{
	const uint64_t size = type == RECORD_COMPRESSED2 ? cursor_u64(&body) : body.left;

	if (!stream->zstd)
		stream->zstd = ZSTD_createDStream();
	if (!stream->zstd)
		alloc_exhausted();
	stream->chunk = (ZSTD_inBuffer){ body.at, MIN(size, body.left), 0 };
	stream->is_chunk_spent = !stream->chunk.size;
	stream->chunk_offset = offset;
	stream->current = &stream->unpacked;
}

static bool is_chunk(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

static enum step take_record(struct stream *stream, size_t extent, struct perf_record *record)
{
	const bool swap = stream->builder->info.swap;
	struct window *window = stream->current;
	struct cursor c = cursor_over(window->bytes + window->at, extent, swap);

	record->offset = stream_offset(stream);
	record->type = cursor_u32(&c);
	record->misc = cursor_u16(&c);
	cursor_u16(&c);
	record->body = c.at;
	record->size = (uint32_t)c.left;
	if (is_chunk(record->type) && window == &stream->unpacked)
		return stop_at_damage(stream, "compressed records inside compressed records");
	window->at += extent;
	if (record->type == RECORD_AUXTRACE)
		skip(window, cursor_u64(&c));
	else if (is_chunk(record->type))
		start_chunk(stream, record->type, c, record->offset);
	return STEP_RECORD;
}

static enum step unpack_more(struct stream *stream, struct error *err)
{
	struct window *window = &stream->unpacked;
	const size_t room = make_room(window);
	const size_t was_at = stream->chunk.pos;
	ZSTD_outBuffer to = { window->bytes + window->end, room, 0 };
	const size_t wanted = ZSTD_decompressStream(stream->zstd, &to, &stream->chunk);

	if (ZSTD_isError(wanted))
		return stop_at_damage(stream, ZSTD_getErrorName(wanted));
	if (to.pos || stream->chunk.pos > was_at)
		stream->is_inside_block = wanted > ZSTD_BLOCK_HEADER_SIZE;
	/* With room to spare, zstd has given all that it can. */
	stream->is_chunk_spent = stream->chunk.pos == stream->chunk.size && to.pos < to.size;
	stream->unpacked_size += to.pos;
	window->end += to.pos;
	skip(window, window->to_skip);
	return input_check_expansion(&stream->input, stream->unpacked_size, err) ? STEP_AGAIN
										 : STEP_ERROR;
}

static bool starts_with_text(const struct window *window)
{
	const size_t size = MIN(held(window), TEXT_PROOF);

	for (size_t i = 0; i < size; i++)
		if (!is_text_byte(window->bytes[window->at + i]))
			return false;
	return size > 1;
}

/* `perf record -o - 2>&1` mixes messages, perf's or the workload's, in between its records. */
static enum step skip_text(struct stream *stream, struct error *err)
{
	const bool swap = stream->builder->info.swap;
	const uint64_t start = stream_offset(stream);
	struct window *window = &stream->plain;

	do {
		window->at++;
		if (!fill(stream, RECORD_HEADER_SIZE, err))
			return STEP_ERROR;
	} while (held(window) && is_text_byte(window->bytes[window->at]) &&
		 !(held(window) >= sizeof(uint32_t) &&
		   perf_record_is_known(load_u32(window->bytes + window->at, swap))));
	diag_note(stream->builder->diags, &stray_text, start,
		  "skipped %" PRIu64 " bytes of text at offset %" PRIu64 "; keep other output, "
		  "such as standard error, out of the recording",
		  stream_offset(stream) - start, start);
	return STEP_AGAIN;
}

/* No more will come, and what is held is not a whole record. */
static enum step run_out(struct stream *stream)
{
	struct window *window = &stream->plain;
	const uint64_t offset = stream_offset(stream);
	struct cursor c =
		cursor_over(window->bytes + window->at, held(window), stream->builder->info.swap);
	const uint32_t type = cursor_u32(&c);

	/* The start of a chunk may still hold whole records. */
	if (is_chunk(type) && cursor_bytes(&c, RECORD_HEADER_SIZE - sizeof(type))) {
		stream->is_torn = true;
		window->at = window->end;
		start_chunk(stream, type, c, offset);
		return STEP_AGAIN;
	}

	const bool is_torn = stream->is_torn || held(window) || window->to_skip ||
			     held(&stream->unpacked) || stream->unpacked.to_skip ||
			     stream->is_inside_block;
	const bool is_short =
		stream->data.end != DATA_END_UNKNOWN && stream->position < stream->data.end;

	if (stream->is_unfinished || !(is_torn || is_short))
		return STEP_END;
	if (stream->position == stream->data.end)
		return stop_at_damage(stream, "the last record is not whole");

	AUTO_FREE char *message = xasprintf("%s is cut short at offset %" PRIu64
					    "; every whole record before that was read",
					    stream->name, stream->position);

	stream_note_truncated(stream, offset, message);
	return STEP_END;
}

static enum step step(struct stream *stream, struct perf_record *record, struct error *err)
{
	const struct perf_info *info = &stream->builder->info;
	const struct window *window = stream->current;
	const bool is_plain = window == &stream->plain;
	const uint64_t extent = record_extent(window, info->swap);

	if (is_plain && info->is_pipe && (held(window) >= TEXT_PROOF || stream->is_at_end) &&
	    starts_with_text(window))
		return skip_text(stream, err);
	if (extent < RECORD_HEADER_SIZE || extent > PERF_MOST_SECTION_BYTES)
		return stop_at_damage(stream, "a record of an impossible size");
	if (extent <= held(window))
		return take_record(stream, extent, record);
	if (!is_plain && !stream->is_chunk_spent)
		return unpack_more(stream, err);
	if (!is_plain) {
		stream->current = &stream->plain;
		return STEP_AGAIN;
	}
	if (!has_more_data(stream))
		return run_out(stream);
	return fill(stream, held(window) + 1, err) ? STEP_AGAIN : STEP_ERROR;
}

static void note_wrapper_faults(struct stream *stream)
{
	const struct input *input = &stream->input;
	const bool has_all_records = stream->position >= stream->data.end;

	if (input->has_tail)
		diag_note(stream->builder->diags, &wrapper_tail, stream->position,
			  "ignored other bytes after the %s compression of %s",
			  wrapper_name(input->wrapper), stream->name);
	if (!input->damage && !input->is_cut)
		return;

	AUTO_FREE char *message =
		xasprintf("the %s compression of %s %s%s, after %" PRIu64 " bytes of recording",
			  wrapper_name(input->wrapper), stream->name,
			  input->damage ? "is damaged: " : "ends early",
			  input->damage ? input->damage : "", stream->position);

	if (input->damage)
		note_loss(stream, &damaged, stream->position, message);
	else if (has_all_records)
		diag_note(stream->builder->diags, &wrapper_cut, stream->position, "%s", message);
	else if (!stream->has_lost_records)
		note_loss(stream, &truncated, stream->position, message);
}

/* Reads what follows the records, for the hash's sake and the wrapper's. */
static bool finish(struct stream *stream, struct error *err)
{
	if (stream->is_unfinished)
		note_loss(stream, &unfinished, stream_offset(stream),
			  "the recorder was killed, ran out of disk or is still running: its last "
			  "records and most "
			  "of the header are missing; stop it with Ctrl-C or SIGTERM instead");
	stream->current = &stream->plain;
	skip(&stream->plain, UINT64_MAX);
	while (!stream->is_at_end)
		if (!read_more(stream, UINT64_MAX, err))
			return false;
	note_wrapper_faults(stream);
	return true;
}

enum perf_next stream_next(struct stream *stream, struct perf_record *record, struct error *err)
{
	enum step last;

	do
		last = step(stream, record, err);
	while (last == STEP_AGAIN);
	if (last == STEP_RECORD)
		return PERF_NEXT_RECORD;
	return last == STEP_END && finish(stream, err) ? PERF_NEXT_END : PERF_NEXT_ERROR;
}
