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

struct framer_hash {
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

void framer_init(struct framer *framer, struct info_builder *builder)
{
	*framer = (struct framer){ .builder = builder, .current = &framer->plain };
	framer->hash = aligned_alloc(_Alignof(struct framer_hash), sizeof(struct framer_hash));
	if (!framer->hash)
		alloc_exhausted();
	memset(framer->hash, 0, sizeof(struct framer_hash));
	XXH3_128bits_reset(&framer->hash->state);
	window_init(&framer->plain);
	window_init(&framer->unpacked);
}

void framer_free(struct framer *framer)
{
	input_close(&framer->input);
	ZSTD_freeDStream(framer->zstd);
	free(framer->hash);
	free(framer->plain.bytes);
	free(framer->unpacked.bytes);
}

static void rewind_windows(struct framer *framer)
{
	framer->plain.at = framer->plain.end = framer->plain.to_skip = 0;
	framer->unpacked.at = framer->unpacked.end = framer->unpacked.to_skip = 0;
	framer->current = &framer->plain;
	framer->position = 0;
	framer->is_at_end = false;
}

bool framer_open(struct framer *framer, int fd, const char *name, struct error *err)
{
	input_close(&framer->input);
	rewind_windows(framer);
	framer->name = name;
	framer->data = (struct data_extent){ 0, DATA_END_UNKNOWN };
	framer->is_unfinished = framer->is_torn = false;
	framer->is_chunk_spent = framer->is_inside_block = false;
	framer->unpacked_size = 0;
	if (framer->zstd)
		ZSTD_DCtx_reset(framer->zstd, ZSTD_reset_session_only);
	return input_open(&framer->input, fd, err);
}

/* Reads up to `most` more bytes into `plain`. */
static bool read_more(struct framer *framer, uint64_t most, struct error *err)
{
	struct window *window = &framer->plain;
	const size_t room = make_room(window);
	uint8_t *fresh = window->bytes + window->end;
	const ssize_t got = input_read(&framer->input, fresh, MIN(room, most), err);

	if (got < 0)
		return false;
	XXH3_128bits_update(&framer->hash->state, fresh, (size_t)got);
	framer->is_at_end = got == 0;
	framer->position += (uint64_t)got;
	window->end += (size_t)got;
	skip(window, window->to_skip);
	return true;
}

static bool has_more_data(const struct framer *framer)
{
	return !framer->is_at_end && framer->position < framer->data.end;
}

static bool fill(struct framer *framer, size_t size, struct error *err)
{
	while (held(&framer->plain) < size && has_more_data(framer))
		if (!read_more(framer, framer->data.end - framer->position, err))
			return false;
	return true;
}

bool framer_peek(struct framer *framer, size_t size, struct error *err)
{
	while (held(&framer->plain) < size && !framer->is_at_end)
		if (!read_more(framer, size - held(&framer->plain), err))
			return false;
	return true;
}

bool framer_spool(struct framer *framer, struct error *err)
{
	if (!input_spool(&framer->input, framer->plain.bytes, framer->plain.end, err))
		return false;
	rewind_windows(framer);
	XXH3_128bits_reset(&framer->hash->state);
	return true;
}

void framer_set_extent(struct framer *framer, struct data_extent data)
{
	framer->data = data;
	framer->is_unfinished = data.end == DATA_END_UNKNOWN && !framer->builder->info.is_pipe;
	skip(&framer->plain, data.start);
}

void framer_digest(const struct framer *framer, char hex[STREAM_DIGEST_SIZE])
{
	const XXH128_hash_t hash = XXH3_128bits_digest(&framer->hash->state);

	snprintf(hex, STREAM_DIGEST_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static void note_loss(struct framer *framer, const struct diag_kind *kind, uint64_t offset,
		      const char *message)
{
	framer->has_lost_records = true;
	diag_note(framer->builder->diags, kind, offset, "%s", message);
}

void framer_note_truncated(struct framer *framer, uint64_t offset, const char *message)
{
	note_loss(framer, &truncated, offset, message);
}

static enum step stop_at_damage(struct framer *framer, const char *cause)
{
	AUTO_FREE char *message = xasprintf("%s is damaged at offset %" PRIu64 " (%s); only the "
					    "records before that were read",
					    framer->name, framer_offset(framer), cause);

	/* What follows a killed recorder's last record is whatever the disk held. */
	if (!framer->is_unfinished)
		note_loss(framer, &damaged, framer_offset(framer), message);
	return STEP_END;
}

/* A trace follows its AUXTRACE record. One that can be read is framed as part of it. */
static bool keeps_trace(const struct perf_info *info, uint64_t size)
{
	return info->has_spe && size <= PERF_MOST_SECTION_BYTES - UINT16_MAX;
}

/* The bytes that the record at the window's start takes, as far as those held can tell. */
static uint64_t record_extent(const struct window *window, const struct perf_info *info)
{
	struct cursor c = cursor_over(window->bytes + window->at, held(window), info->swap);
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
	if (type == RECORD_AUXTRACE && size >= RECORD_HEADER_SIZE + WORD_SIZE) {
		const uint64_t trace_size = cursor_u64(&c);

		return keeps_trace(info, trace_size) ? size + trace_size : size;
	}
	return size;
}

static void start_chunk(struct framer *framer, uint32_t type, struct cursor body, uint64_t offset)
{
	const uint64_t size = type == RECORD_COMPRESSED2 ? cursor_u64(&body) : body.left;

	if (!framer->zstd)
		framer->zstd = ZSTD_createDStream();
	if (!framer->zstd)
		alloc_exhausted();
	framer->chunk = (ZSTD_inBuffer){ body.at, MIN(size, body.left), 0 };
	framer->is_chunk_spent = !framer->chunk.size;
	framer->chunk_offset = offset;
	framer->current = &framer->unpacked;
}

static bool is_chunk(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

static enum step take_record(struct framer *framer, size_t extent, struct perf_record *record)
{
	const bool swap = framer->builder->info.swap;
	struct window *window = framer->current;
	struct cursor c = cursor_over(window->bytes + window->at, extent, swap);

	record->offset = framer_offset(framer);
	record->type = cursor_u32(&c);
	record->misc = cursor_u16(&c);
	cursor_u16(&c);
	record->body = c.at;
	record->size = (uint32_t)c.left;
	if (is_chunk(record->type) && window == &framer->unpacked)
		return stop_at_damage(framer, "compressed records inside compressed records");
	window->at += extent;
	if (record->type == RECORD_AUXTRACE) {
		const uint64_t trace_size = cursor_u64(&c);

		if (!keeps_trace(&framer->builder->info, trace_size))
			skip(window, trace_size);
	} else if (is_chunk(record->type)) {
		start_chunk(framer, record->type, c, record->offset);
	}
	return STEP_RECORD;
}

static enum step unpack_more(struct framer *framer, struct error *err)
{
	struct window *window = &framer->unpacked;
	const size_t room = make_room(window);
	const size_t was_at = framer->chunk.pos;
	ZSTD_outBuffer to = { window->bytes + window->end, room, 0 };
	const size_t wanted = ZSTD_decompressStream(framer->zstd, &to, &framer->chunk);

	if (ZSTD_isError(wanted))
		return stop_at_damage(framer, ZSTD_getErrorName(wanted));
	if (to.pos || framer->chunk.pos > was_at)
		framer->is_inside_block = wanted > ZSTD_BLOCK_HEADER_SIZE;
	/* With room to spare, zstd has given all that it can. */
	framer->is_chunk_spent = framer->chunk.pos == framer->chunk.size && to.pos < to.size;
	framer->unpacked_size += to.pos;
	window->end += to.pos;
	skip(window, window->to_skip);
	return input_check_expansion(&framer->input, framer->unpacked_size, err) ? STEP_AGAIN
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
static enum step skip_text(struct framer *framer, struct error *err)
{
	const bool swap = framer->builder->info.swap;
	const uint64_t start = framer_offset(framer);
	struct window *window = &framer->plain;

	do {
		window->at++;
		if (!fill(framer, RECORD_HEADER_SIZE, err))
			return STEP_ERROR;
	} while (held(window) && is_text_byte(window->bytes[window->at]) &&
		 !(held(window) >= sizeof(uint32_t) &&
		   perf_record_is_known(load_u32(window->bytes + window->at, swap))));
	diag_note(framer->builder->diags, &stray_text, start,
		  "skipped %" PRIu64 " bytes of text at offset %" PRIu64 "; keep other output, "
		  "such as standard error, out of the recording",
		  framer_offset(framer) - start, start);
	return STEP_AGAIN;
}

/* No more will come, and what is held is not a whole record. */
static enum step run_out(struct framer *framer)
{
	struct window *window = &framer->plain;
	const uint64_t offset = framer_offset(framer);
	struct cursor c =
		cursor_over(window->bytes + window->at, held(window), framer->builder->info.swap);
	const uint32_t type = cursor_u32(&c);

	/* The start of a chunk may still hold whole records. */
	if (is_chunk(type) && cursor_bytes(&c, RECORD_HEADER_SIZE - sizeof(type))) {
		framer->is_torn = true;
		window->at = window->end;
		start_chunk(framer, type, c, offset);
		return STEP_AGAIN;
	}

	const bool is_torn = framer->is_torn || held(window) || window->to_skip ||
			     held(&framer->unpacked) || framer->unpacked.to_skip ||
			     framer->is_inside_block;
	const bool is_short =
		framer->data.end != DATA_END_UNKNOWN && framer->position < framer->data.end;

	if (framer->is_unfinished || !(is_torn || is_short))
		return STEP_END;
	if (framer->position == framer->data.end)
		return stop_at_damage(framer, "the last record is not whole");

	AUTO_FREE char *message = xasprintf("%s is cut short at offset %" PRIu64
					    "; every whole record before that was read",
					    framer->name, framer->position);

	framer_note_truncated(framer, offset, message);
	return STEP_END;
}

static enum step step(struct framer *framer, struct perf_record *record, struct error *err)
{
	const struct perf_info *info = &framer->builder->info;
	const struct window *window = framer->current;
	const bool is_plain = window == &framer->plain;
	const uint64_t extent = record_extent(window, info);

	if (is_plain && info->is_pipe && (held(window) >= TEXT_PROOF || framer->is_at_end) &&
	    starts_with_text(window))
		return skip_text(framer, err);
	if (extent < RECORD_HEADER_SIZE || extent > PERF_MOST_SECTION_BYTES)
		return stop_at_damage(framer, "a record of an impossible size");
	if (extent <= held(window))
		return take_record(framer, extent, record);
	if (!is_plain && !framer->is_chunk_spent)
		return unpack_more(framer, err);
	if (!is_plain) {
		framer->current = &framer->plain;
		return STEP_AGAIN;
	}
	if (!has_more_data(framer))
		return run_out(framer);
	return fill(framer, held(window) + 1, err) ? STEP_AGAIN : STEP_ERROR;
}

static void note_wrapper_faults(struct framer *framer)
{
	const struct input *input = &framer->input;
	const bool has_all_records = framer->position >= framer->data.end;

	if (input->has_tail)
		diag_note(framer->builder->diags, &wrapper_tail, framer->position,
			  "ignored other bytes after the %s compression of %s",
			  wrapper_name(input->wrapper), framer->name);
	if (!input->damage && !input->is_cut)
		return;

	AUTO_FREE char *message =
		xasprintf("the %s compression of %s %s%s, after %" PRIu64 " bytes of recording",
			  wrapper_name(input->wrapper), framer->name,
			  input->damage ? "is damaged: " : "ends early",
			  input->damage ? input->damage : "", framer->position);

	if (input->damage)
		note_loss(framer, &damaged, framer->position, message);
	else if (has_all_records)
		diag_note(framer->builder->diags, &wrapper_cut, framer->position, "%s", message);
	else if (!framer->has_lost_records)
		note_loss(framer, &truncated, framer->position, message);
}

/* Reads what follows the records, for the hash's sake and the wrapper's. */
static bool finish(struct framer *framer, struct error *err)
{
	if (framer->is_unfinished)
		note_loss(framer, &unfinished, framer_offset(framer),
			  "the recorder was killed, ran out of disk or is still running: its last "
			  "records and most "
			  "of the header are missing; stop it with Ctrl-C or SIGTERM instead");
	framer->current = &framer->plain;
	skip(&framer->plain, UINT64_MAX);
	while (!framer->is_at_end)
		if (!read_more(framer, UINT64_MAX, err))
			return false;
	note_wrapper_faults(framer);
	return true;
}

enum perf_next framer_next(struct framer *framer, struct perf_record *record, struct error *err)
{
	enum step last;

	do
		last = step(framer, record, err);
	while (last == STEP_AGAIN);
	if (last == STEP_RECORD)
		return PERF_NEXT_RECORD;
	return last == STEP_END && finish(framer, err) ? PERF_NEXT_END : PERF_NEXT_ERROR;
}
