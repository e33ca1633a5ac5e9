#include "tests/support/test.h"

#include "base/file.h"
#include "formats/perf/dump/dump.h"
#include "tests/support/raw.h"

#include <stdio.h>
#include <sys/mman.h>

enum {
	USUAL_ATTR_SIZE = 128,
};

void raw_free(struct raw *raw)
{
	text_free(&raw->bytes);
}

void raw_patch(struct raw *raw, size_t at, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++)
		raw->bytes.chars[at + (raw->is_big ? size - 1 - i : i)] = (char)(value >> 8 * i);
}

void raw_numbers(struct raw *raw, size_t size, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		text_add_bytes(&raw->bytes, &values[i], size);
		raw_patch(raw, raw->bytes.length - size, size, values[i]);
	}
}

void raw_append(struct raw *raw, const struct raw *more)
{
	text_add_bytes(&raw->bytes, text_chars(&more->bytes), more->bytes.length);
}

void raw_string(struct raw *raw, const char *string)
{
	text_add(&raw->bytes, string);
	for (size_t padding = 8 - strlen(string) % 8; padding; padding--)
		RAW8(raw, 0);
}

void raw_header_string(struct raw *raw, const char *string)
{
	RAW32(raw, strlen(string) / 8 * 8 + 8);
	raw_string(raw, string);
}

void raw_bitfields(struct raw *raw, const uint64_t (*fields)[2], size_t count)
{
	uint64_t word = 0;
	uint64_t used = 0;

	for (size_t i = 0; i < count; used += fields[i++][0])
		word |= fields[i][1] << (raw->is_big ? 64 - used - fields[i][0] : used);
	RAW64(raw, word);
}

void raw_begin(struct raw *raw, uint32_t type, uint16_t misc)
{
	raw->record_at = raw->bytes.length;
	RAW32(raw, type);
	RAW16(raw, misc, 0);
}

void raw_end(struct raw *raw)
{
	raw_patch(raw, raw->record_at + 6, 2, raw->bytes.length - raw->record_at);
}

static void add_flags(struct raw *raw, uint64_t flags)
{
	uint64_t fields[64][2];
	size_t count = 0;

	for (uint64_t bit = 0; bit < 64; bit += fields[count++][0]) {
		fields[count][0] = bit == ATTR_PRECISE_SHIFT ? 2 : 1;
		fields[count][1] = flags >> bit & (BIT(fields[count][0]) - 1);
	}
	raw_bitfields(raw, (const uint64_t(*)[2])fields, count);
}

void raw_attr(struct raw *raw, struct perf_attr attr)
{
	const size_t size = attr.size ? attr.size : USUAL_ATTR_SIZE;
	const size_t end = raw->bytes.length + size;

	RAW32(raw, attr.type, size);
	RAW64(raw, attr.config, attr.sample_period, attr.sample_type, attr.read_format);
	add_flags(raw, attr.flags);
	RAW32(raw, attr.wakeup, attr.bp_type);
	RAW64(raw, attr.config1, attr.config2, attr.branch_sample_type, attr.sample_regs_user);
	RAW32(raw, attr.sample_stack_user, (uint32_t)attr.clockid);
	RAW64(raw, attr.sample_regs_intr);
	RAW32(raw, attr.aux_watermark);
	RAW16(raw, attr.sample_max_stack, 0);
	RAW32(raw, attr.aux_sample_size, attr.aux_action);
	RAW64(raw, attr.sig_data, attr.config3, attr.config4);
	while (raw->bytes.length < end)
		RAW8(raw, 0);
	raw->bytes.length = end;
}

static struct raw start_with_magic(bool is_big)
{
	struct raw raw = { .is_big = is_big };

	text_add(&raw.bytes, is_big ? "2ELIFREP" : "PERFILE2");
	return raw;
}

struct raw raw_pipe(bool is_big)
{
	struct raw raw = start_with_magic(is_big);

	RAW64(&raw, 16);
	return raw;
}

void raw_pipe_event(struct raw *raw, struct perf_attr attr, uint64_t id)
{
	raw_begin(raw, RECORD_ATTR, 0);
	raw_attr(raw, attr);
	if (id)
		RAW64(raw, id);
	raw_end(raw);
}

void raw_file_init(struct raw_file *file, bool is_big)
{
	*file = (struct raw_file){ .is_big = is_big, .attr_count = 1 };
	file->event_types.is_big = file->data.is_big = is_big;
	for (size_t i = 0; i < FEATURE_BITS; i++)
		file->features[i].is_big = is_big;
}

static void add_feature_bits(struct raw *raw, const struct raw_file *file)
{
	const size_t width = file->has_short_longs ? 32 : 64;

	for (size_t base = 0; base < FEATURE_BITS; base += width) {
		uint64_t bits = 0;

		for (size_t i = 0; i < width; i++)
			bits |= file->features[base + i].bytes.length ? BIT(i) : 0;
		raw_numbers(raw, width / 8, &bits, 1);
	}
}

static void add_features(struct raw *raw, const struct raw_file *file)
{
	size_t at = raw->bytes.length;

	for (size_t i = 0; i < FEATURE_BITS; i++)
		at += file->features[i].bytes.length ? 16 : 0;
	for (size_t i = 0; i < FEATURE_BITS; at += file->features[i++].bytes.length)
		if (file->features[i].bytes.length)
			RAW64(raw, at, file->features[i].bytes.length);
	for (size_t i = 0; i < FEATURE_BITS; i++)
		raw_append(raw, &file->features[i]);
}

struct raw raw_file_bytes(struct raw_file *file)
{
	struct raw raw = start_with_magic(file->is_big);
	const size_t ids_at = file->has_short_header ? 72 : 104;
	const size_t entry_size =
		(file->attrs[0].size ? file->attrs[0].size : USUAL_ATTR_SIZE) + 16;
	const size_t attrs_at = ids_at + 8 * file->attr_count;
	const size_t types_at = attrs_at + entry_size * file->attr_count;

	if (file->has_early_magic)
		memcpy(raw.bytes.chars, "PERFFILE", sizeof("PERFFILE"));
	file->data_at = types_at + file->event_types.bytes.length;
	RAW64(&raw, ids_at, entry_size, attrs_at, types_at - attrs_at, file->data_at,
	      file->is_killed ? 0 : file->data.bytes.length, types_at, file->data_at - types_at);
	if (!file->has_short_header)
		add_feature_bits(&raw, file);
	for (size_t i = 0; i < file->attr_count; i++)
		RAW64(&raw, i + 1);
	for (size_t i = 0; i < file->attr_count; i++) {
		raw_attr(&raw, file->attrs[i]);
		RAW64(&raw, ids_at + 8 * i, 8);
	}
	raw_append(&raw, &file->event_types);
	raw_append(&raw, &file->data);
	if (!file->is_killed)
		add_features(&raw, file);
	raw_free(&file->event_types);
	raw_free(&file->data);
	for (size_t i = 0; i < FEATURE_BITS; i++)
		raw_free(&file->features[i]);
	return raw;
}

static void read_all(struct perf_reader *reader, struct reading *out)
{
	struct dump_progress progress = { 0 };
	struct perf_record record;
	enum perf_next next;

	while ((next = perf_reader_next(reader, &record, &out->error)) == PERF_NEXT_RECORD) {
		out->samples += record.type == RECORD_SAMPLE;
		dump_record(&out->dump, perf_reader_info(reader), &record);
		if (record.time) {
			out->dump.length--;
			text_printf(&out->dump, " @%llu\n", (unsigned long long)record.time);
		}
	}
	out->has_failed = next == PERF_NEXT_ERROR;
	if (out->has_failed)
		return;
	out->is_complete = perf_reader_is_complete(reader);
	dump_info(&out->dump, perf_reader_info(reader), &progress);
	dump_summary(&out->dump, reader);
}

struct reading raw_read(const void *bytes, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("recording", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	AUTO(diags_free) struct diags diags = { 0 };
	struct reading out = { .has_failed = true };

	assert_true(file_write(fd, bytes, size));

	struct perf_reader *reader = perf_reader_open(path, &diags, &out.error);

	if (reader)
		read_all(reader, &out);
	perf_reader_close(reader);
	vec_each(entry, &diags.entries)
		text_printf(&out.dump, "diagnostic %s: %s\n", entry->kind->code, entry->message);
	return out;
}

void reading_free(struct reading *reading)
{
	text_free(&reading->dump);
}

void raw_expect(struct raw *raw, const char *const *texts)
{
	AUTO(reading_free) struct reading got = raw_read(raw->bytes.chars, raw->bytes.length);
	const char *all = got.has_failed ? got.error.message : text_chars(&got.dump);
	bool is_as_expected = true;

	raw_free(raw);
	for (; *texts; texts++) {
		const bool is_unwanted = **texts == '!';

		if (is_unwanted != !strstr(all, *texts + is_unwanted)) {
			fprintf(stderr, "expected %s\nin:\n%.6000s\n", *texts, all);
			is_as_expected = false;
		}
	}
	assert_true(is_as_expected);
}
