/* Ties the parts together: opens the input, and passes each record by those that need to see it. */
#include "formats/perf/read/reader.h"

#include "base/file.h"
#include "formats/perf/limits.h"
#include "formats/perf/names.h"
#include "formats/perf/read/directory.h"
#include "formats/perf/read/framing.h"
#include "formats/perf/read/identify.h"
#include "formats/perf/read/record_owners.h"
#include "formats/perf/read/trace.h"
#include "formats/perf/read/user_records.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct diag_kind unknown_record = { "unknown_record", SEVERITY_WARNING };
static const struct diag_kind bad_header_record = { "bad_header_record", SEVERITY_WARNING };
static const struct diag_kind aux_skipped = { "aux_trace_skipped", SEVERITY_WARNING };

enum {
	COMMON_TYPES = 128,
};

struct perf_reader {
	struct framer framer;
	struct owners owners;
	struct info_builder builder;
	char *name; /* for messages */

	struct directory directory;
	size_t files_opened;
	uint64_t bytes_before, bytes_in_all; /* of the files already read; of all files */

	uint64_t common_counts[COMMON_TYPES];
	VEC(struct perf_record_count) counts; /* until the end, only of the other types */
	struct table count_index;

	struct text pieces; /* of a record that simpleperf split */
	bool *is_text;
	bool has_joined_record, is_over;
	bool is_info_frozen, is_paused;
	struct perf_record paused_at;
	char uid[STREAM_DIGEST_SIZE];
};

static bool check_limits(const struct perf_reader *reader, struct error *err)
{
	if (reader->builder.is_refused)
		*err = reader->builder.refusal;
	return !reader->builder.is_refused;
}

static bool read_other_content(struct perf_reader *reader, struct error *err)
{
	struct framer *framer = &reader->framer;
	const struct input *input = &framer->input;

	if (!framer_peek(framer, IDENTIFY_BYTES, err))
		return false;
	if (!framer->plain.end && (input->damage || input->is_cut))
		return fail(err,
			    "nothing can be unpacked from this %s file (%s); fetch a good copy",
			    wrapper_name(input->wrapper), input->damage ?: "it is cut short");
	if (header_has_magic(framer->plain.bytes, framer->plain.end))
		return fail(err,
			    "the file ends at offset %zu, inside its header; fetch a whole copy",
			    framer->plain.end);
	if (reader->is_text && is_plain_text(framer->plain.bytes, framer->plain.end)) {
		*reader->is_text = true;
		return true;
	}
	explain_non_recording(framer->plain.bytes, framer->plain.end, err);
	if (input->wrapper != WRAPPER_NONE)
		error_add_context(err, "inside its %s compression", wrapper_name(input->wrapper));
	return false;
}

static bool read_header(struct perf_reader *reader, struct error *err)
{
	struct framer *framer = &reader->framer;
	struct data_extent data = { PIPE_HEADER_SIZE, DATA_END_UNKNOWN };

	if (!framer_peek(framer, PIPE_HEADER_SIZE, err))
		return false;
	if (framer->plain.end < PIPE_HEADER_SIZE ||
	    !header_has_magic(framer->plain.bytes, framer->plain.end))
		return read_other_content(reader, err);
	header_read_start(&reader->builder, framer->plain.bytes);
	if (!reader->builder.info.is_pipe) {
		/* The features, which name the events, lie after the records. */
		if (!framer->input.is_seekable && !framer_spool(framer, err))
			return false;
		if (!header_read_sections(&reader->builder, framer->input.fd, framer->input.size,
					  &data, err))
			return false;
	}
	framer_set_extent(framer, data);
	owners_update(&reader->owners);
	return check_limits(reader, err);
}

static bool list_directory(struct perf_reader *reader, const char *header_path, struct error *err)
{
	struct info_builder *b = &reader->builder;

	if (!b->has_feature[FEATURE_DIR_FORMAT] || b->is_single_file)
		return true;
	if (!directory_list(&reader->directory, header_path, err))
		return false;
	b->info.is_directory = true;
	info_set_metadata(b, "container", "directory");
	vec_each(file, &reader->directory.files)
		reader->bytes_in_all += file->size;
	return true;
}

static bool open_recording(struct perf_reader *reader, const char *path, struct error *err)
{
	const bool is_stdin = strcmp(path, "-") == 0;
	AUTO_FREE char *header_path = NULL;
	struct stat status;

	reader->name = xstrdup(is_stdin ? "standard input" : path);
	if (is_stdin && isatty(STDIN_FILENO))
		return fail(err, "it is a terminal; pipe a recording in, or name a file");
	if (!is_stdin && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
		header_path = directory_find_header(path);
		if (!header_path)
			return fail(err,
				    "not a perf recording: it is a directory without the \"data\" "
				    "file of `perf record --threads`; name a recording in it");
		path = header_path;
	}

	const int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				: open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return fail_errno(err, "cannot open");
	if (!framer_open(&reader->framer, fd, "the recording", err) || !read_header(reader, err))
		return false;
	reader->bytes_in_all = reader->framer.input.size;
	return list_directory(reader, path, err);
}

struct perf_reader *perf_reader_open(const char *path, struct diags *diags, struct error *err)
{
	return perf_reader_open_any(path, diags, NULL, err);
}

struct perf_reader *perf_reader_open_any(const char *path, struct diags *diags, bool *is_text,
					 struct error *err)
{
	struct perf_reader *reader = xcalloc(1, sizeof(*reader));

	reader->is_text = is_text;
	reader->builder.diags = diags;
	reader->owners = (struct owners){ .info = &reader->builder.info, .diags = diags };
	framer_init(&reader->framer, &reader->builder);
	if (open_recording(reader, path, err))
		return reader;
	error_add_context(err, "%s", reader->name);
	perf_reader_close(reader);
	return NULL;
}

void perf_reader_close(struct perf_reader *reader)
{
	if (!reader)
		return;
	framer_free(&reader->framer);
	owners_free(&reader->owners);
	info_builder_free(&reader->builder);
	directory_free(&reader->directory);
	vec_free(&reader->counts);
	table_free(&reader->count_index);
	text_free(&reader->pieces);
	free(reader->name);
	free(reader);
}

const struct perf_info *perf_reader_info(const struct perf_reader *reader)
{
	return &reader->builder.info;
}

static void count_record(struct perf_reader *reader, uint32_t type)
{
	if (type < COMMON_TYPES) {
		reader->common_counts[type]++;
		return;
	}

	const uint32_t number = table_get(&reader->count_index, KEY(type, 0));

	if (number) {
		reader->counts.items[number - 1].count++;
	} else if (info_allows(&reader->builder, reader->counts.count + 1, PERF_MOST_RECORD_TYPES,
			       "unknown types of record")) {
		vec_push(&reader->counts, { type, 1 });
		table_put(&reader->count_index, KEY(type, 0), (uint32_t)reader->counts.count);
	}
}

static void note_malformed(struct perf_reader *reader, const struct perf_record *record)
{
	AUTO(text_free) struct text name = { 0 };

	perf_add_record_name(&name, record->type);
	diag_note(reader->builder.diags, &bad_header_record, record->offset,
		  "skipped a malformed %s record", name.chars);
}

static void collect_piece(struct perf_reader *reader, const struct perf_record *record)
{
	if (record->type == RECORD_SIMPLEPERF_SPLIT_END) {
		reader->has_joined_record = reader->pieces.length >= RECORD_HEADER_SIZE;
		if (!reader->has_joined_record) {
			note_malformed(reader, record);
			text_clear(&reader->pieces);
		}
	} else if (info_allows(&reader->builder, reader->pieces.length + record->size,
			       PERF_MOST_SECTION_BYTES, "bytes in one record")) {
		text_add_bytes(&reader->pieces, record->body, record->size);
	}
}

static bool is_piece(uint32_t type)
{
	return type == RECORD_SIMPLEPERF_SPLIT || type == RECORD_SIMPLEPERF_SPLIT_END;
}

/* Its bytes stay in `pieces` until the next piece comes. */
static void take_joined_record(struct perf_reader *reader, struct perf_record *record)
{
	struct cursor c =
		cursor_over(reader->pieces.chars, reader->pieces.length, reader->builder.info.swap);

	record->offset = reader->builder.offset;
	record->type = cursor_u32(&c);
	record->misc = cursor_u16(&c);
	cursor_u16(&c);
	record->body = c.at;
	record->size = (uint32_t)c.left;
	reader->pieces.length = 0;
}

static void note_if_skipped(struct perf_reader *reader, const struct perf_record *record)
{
	const struct perf_info *info = &reader->builder.info;
	struct perf_trace_origin origin;
	struct cursor trace;

	if (!perf_parse_trace(info, record, &origin, &trace))
		diag_note(reader->builder.diags, &aux_skipped, record->offset,
			  "skipped %s; `pconv check` says how to turn it into samples",
			  info->has_spe ? "an SPE buffer of more than 64 MiB"
					: "a hardware trace, such as Intel PT or CoreSight");
}

static void examine(struct perf_reader *reader, struct perf_record *record)
{
	record->event = record->id_index = PERF_NO_INDEX;
	record->time = 0;
	reader->builder.offset = record->offset;
	count_record(reader, record->type);
	if (record->type == RECORD_SAMPLE) {
		owners_place_sample(&reader->owners, record);
	} else if (!perf_record_is_known(record->type)) {
		diag_note(reader->builder.diags, &unknown_record, record->offset,
			  "skipped a record of type %" PRIu32 ", which pconv does not know",
			  record->type);
	} else if (record->type < RECORD_FIRST_USER_TYPE) {
		owners_place_other(&reader->owners, record);
	} else if (record->type == RECORD_AUXTRACE) {
		note_if_skipped(reader, record);
	} else {
		if (!user_record_read(&reader->builder, record))
			note_malformed(reader, record);
		owners_update(&reader->owners);
	}
}

static bool open_next_file(struct perf_reader *reader, struct error *err)
{
	const struct directory_file *file = &reader->directory.files.items[reader->files_opened++];
	AUTO_FREE char *path = xasprintf("%s/%s", reader->directory.path, file->name);
	const int fd = file_open_regular(path);

	if (fd < 0)
		return fail_errno(err, "cannot open %s", file->name);
	reader->bytes_before += reader->framer.input.position;
	return framer_open(&reader->framer, fd, file->name, err);
}

static int compare_counts(const void *left, const void *right)
{
	const struct perf_record_count *a = left;
	const struct perf_record_count *b = right;

	return COMPARE(a->type, b->type);
}

static void note_missing_parts(struct perf_reader *reader)
{
	const struct info_builder *b = &reader->builder;
	const int64_t missing = directory_first_missing(&reader->directory, MAX(b->ring_count, 1));

	if (b->info.is_directory && missing >= 0) {
		AUTO_FREE char *message = xasprintf(
			"data.%" PRId64 " is missing, and its records with it; give the whole "
			"directory that `perf record --threads` made",
			missing);

		framer_note_truncated(&reader->framer, DIAG_NO_OFFSET, message);
	}
	if (reader->framer.has_lost_records)
		return;
	if (!b->info.events.count)
		framer_note_truncated(&reader->framer, reader->framer.position,
				      "the recording ends before it names any event");
	else if (reader->pieces.length)
		framer_note_truncated(&reader->framer, reader->framer.position,
				      "the recording ends inside a record that was split");
}

static void finish(struct perf_reader *reader)
{
	reader->is_over = true;
	note_missing_parts(reader);
	for (uint32_t type = 0; type < COMMON_TYPES; type++)
		if (reader->common_counts[type])
			vec_push(&reader->counts, { type, reader->common_counts[type] });
	vec_sort(&reader->counts, compare_counts);
	framer_digest(&reader->framer, reader->uid);
}

static enum perf_next next_in_any_file(struct perf_reader *reader, struct perf_record *record,
				       struct error *err)
{
	while (!reader->is_over) {
		const enum perf_next next = framer_next(&reader->framer, record, err);

		if (next != PERF_NEXT_END)
			return next;
		if (reader->files_opened == reader->directory.files.count)
			finish(reader);
		else if (!open_next_file(reader, err))
			return PERF_NEXT_ERROR;
	}
	return PERF_NEXT_END;
}

static bool may_change_info(uint32_t type)
{
	return type >= RECORD_FIRST_USER_TYPE && type != RECORD_FINISHED_ROUND &&
	       type != RECORD_COMPRESSED && type != RECORD_COMPRESSED2 && type != RECORD_STAT &&
	       type != RECORD_AUXTRACE;
}

static __attribute__((noinline)) enum perf_next
next_of_any_type(struct perf_reader *reader, struct perf_record *record, struct error *err)
{
	enum perf_next next = PERF_NEXT_RECORD;

	if (reader->is_paused) {
		*record = reader->paused_at;
	} else if (reader->has_joined_record) {
		reader->has_joined_record = false;
		take_joined_record(reader, record);
	} else {
		next = next_in_any_file(reader, record, err);
		if (next == PERF_NEXT_RECORD && is_piece(record->type))
			collect_piece(reader, record);
	}
	reader->is_paused =
		next == PERF_NEXT_RECORD && reader->is_info_frozen && may_change_info(record->type);
	if (reader->is_paused) {
		reader->paused_at = *record;
		return PERF_NEXT_PAUSED;
	}
	if (next == PERF_NEXT_RECORD)
		examine(reader, record);
	if (next != PERF_NEXT_ERROR && check_limits(reader, err))
		return next;
	error_add_context(err, "%s", reader->name);
	return PERF_NEXT_ERROR;
}

enum perf_next perf_reader_next(struct perf_reader *reader, struct perf_record *record,
				struct error *err)
{
	/* Built in registers and stored once: a load that follows a store can stall. */
	struct perf_record sample;

	if (UNLIKELY(reader->has_joined_record || reader->is_paused || reader->builder.info.swap ||
		     !framer_peek_sample(&reader->framer, false, &sample) ||
		     !owners_place_usual_sample(&reader->owners, false, &sample)))
		return next_of_any_type(reader, record, err);
	reader->common_counts[RECORD_SAMPLE]++;
	framer_pass_sample(&reader->framer, &sample);
	*record = sample;
	return PERF_NEXT_RECORD;
}

ssize_t perf_reader_read_text(struct perf_reader *reader, char *bytes, size_t size,
			      struct error *err)
{
	struct window *plain = &reader->framer.plain;
	struct perf_record none;

	if (!framer_peek(&reader->framer, size, err))
		return -1;
	size = MIN(size, plain->end - plain->at);
	memcpy(bytes, plain->bytes + plain->at, size);
	plain->at += size;
	if (size)
		return (ssize_t)size;
	/* With nothing left to frame, this only notes the faults of the wrapper. */
	if (framer_next(&reader->framer, &none, err) == PERF_NEXT_ERROR)
		return -1;
	framer_digest(&reader->framer, reader->uid);
	return 0;
}

void perf_reader_allow_info_change(struct perf_reader *reader, bool is_allowed)
{
	reader->is_info_frozen = !is_allowed;
}

void perf_reader_progress(const struct perf_reader *reader, uint64_t *done, uint64_t *total)
{
	const struct input *input = &reader->framer.input;

	if (input->is_spooled) {
		*done = (uint64_t)((double)input->position / (double)input->size *
				   (double)input->stored);
		*total = input->stored;
		return;
	}
	*done = reader->bytes_before + input->position;
	*total = reader->bytes_in_all ? MAX(reader->bytes_in_all, *done) : 0;
}

bool perf_reader_is_complete(const struct perf_reader *reader)
{
	return !reader->framer.has_lost_records;
}

const char *perf_reader_uid(const struct perf_reader *reader)
{
	return reader->uid;
}

const struct perf_record_count *perf_reader_counts(const struct perf_reader *reader, size_t *count)
{
	*count = reader->counts.count;
	return reader->counts.items;
}
