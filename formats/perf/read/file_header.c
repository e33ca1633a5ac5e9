#include "formats/perf/read/file_header.h"

#include "base/file.h"
#include "formats/perf/limits.h"
#include "formats/perf/names.h"
#include "formats/perf/read/features.h"

#include <inttypes.h>

static const struct diag_kind features_lost = { "features_lost", SEVERITY_WARNING };
static const struct diag_kind ids_lost = { "ids_lost", SEVERITY_WARNING };

enum {
	MAGIC_SIZE = 8,
	EARLY_HEADER_SIZE = 72, /* has no feature bits */
	HEADER_SIZE = 104,
	LARGEST_ENTRY_SIZE = 4096, /* a larger header or attr is damage */
	SECTION_SIZE = 16,
	EVENT_TYPE_SIZE = 72,
};

static const char little_magic[] = "PERFILE2";
static const char big_magic[] = "2ELIFREP";
static const char early_magic[] = "PERFFILE"; /* the same in both orders */

struct section {
	uint64_t offset, size;
};

struct header_file {
	struct info_builder *builder;
	int fd;
	uint64_t size;
};

bool header_has_magic(const uint8_t *head, size_t size)
{
	size = MIN(size, MAGIC_SIZE);
	return size && (memcmp(head, little_magic, size) == 0 ||
			memcmp(head, big_magic, size) == 0 || memcmp(head, early_magic, size) == 0);
}

void header_read_start(struct info_builder *b, const uint8_t *head)
{
	if (memcmp(head, early_magic, MAGIC_SIZE) == 0)
		b->info.swap = load_u64(head + MAGIC_SIZE, false) > UINT32_MAX;
	else
		b->info.swap = (memcmp(head, big_magic, MAGIC_SIZE) == 0) != is_big_endian(false);
	b->info.is_pipe = load_u64(head + MAGIC_SIZE, b->info.swap) == PIPE_HEADER_SIZE;
	info_set_metadata(b, "container", b->info.is_pipe ? "pipe" : "file");
	info_set_metadata(b, "byte_order", is_big_endian(b->info.swap) ? "big" : "little");
	info_set_dialect(b, DIALECT_PERF);
}

static struct section take_section(struct cursor *c)
{
	const uint64_t offset = cursor_u64(c);

	return (struct section){ offset, cursor_u64(c) };
}

static bool holds(const struct header_file *file, struct section section)
{
	return section.offset <= file->size && section.size <= file->size - section.offset;
}

/* To be freed. NULL if the file lacks it, or if it passes a limit. */
static uint8_t *load(const struct header_file *file, struct section section)
{
	if (!section.size)
		return xmalloc(1);
	file->builder->offset = section.offset;
	if (!holds(file, section) || !info_admits(file->builder, section.size))
		return NULL;

	uint8_t *bytes = xmalloc(section.size);

	if (file_read_at(file->fd, bytes, section.size, section.offset) == (ssize_t)section.size)
		return bytes;
	free(bytes);
	return NULL;
}

static void read_event(const struct header_file *file, const uint8_t *entry, size_t attr_room)
{
	struct info_builder *b = file->builder;
	struct cursor c = cursor_over(entry + attr_room, SECTION_SIZE, b->info.swap);
	const struct section id_section = take_section(&c);
	const uint32_t stated = load_u32(entry + offsetof(struct perf_attr, size), b->info.swap);
	AUTO_FREE uint8_t *ids = load(file, id_section);

	if (!ids)
		diag_note(b->diags, &ids_lost, DIAG_NO_OFFSET,
			  "the ids of event %zu lie outside the file, so its records may not be "
			  "recognized",
			  b->info.events.count);
	info_add_event(b, entry, stated >= ATTR_FIRST_SIZE ? MIN(stated, attr_room) : attr_room,
		       (struct perf_words){ ids, ids ? id_section.size / WORD_SIZE : 0, c.swap });
}

static bool read_events(const struct header_file *file, struct section attrs, uint64_t entry_size,
			struct error *err)
{
	struct info_builder *b = file->builder;

	if (entry_size < ATTR_FIRST_SIZE + SECTION_SIZE || entry_size > LARGEST_ENTRY_SIZE ||
	    attrs.size < entry_size)
		return fail(err,
			    "the header is damaged: it gives %" PRIu64
			    " bytes of events, of %" PRIu64
			    " bytes each; record again, or fetch a good copy",
			    attrs.size, entry_size);
	b->offset = attrs.offset;
	if (!info_allows(b, attrs.size / entry_size, PERF_MOST_EVENTS, "events"))
		return true;

	AUTO_FREE uint8_t *entries = load(file, attrs);

	if (!entries && !b->is_refused)
		return fail(err,
			    "the file ends at offset %" PRIu64
			    ", before its list of events does, so "
			    "nothing in it can be read; fetch a whole copy",
			    file->size);
	for (size_t at = 0; entries && at + entry_size <= attrs.size && !b->is_refused;
	     at += entry_size)
		read_event(file, entries + at, entry_size - SECTION_SIZE);
	return true;
}

static void read_event_types(const struct header_file *file, struct section types)
{
	AUTO_FREE uint8_t *entries = load(file, types);

	for (size_t at = 0; entries && at + EVENT_TYPE_SIZE <= types.size; at += EVENT_TYPE_SIZE) {
		struct cursor c =
			cursor_over(entries + at, EVENT_TYPE_SIZE, file->builder->info.swap);

		feature_event_type(file->builder, &c);
	}
}

/*
 * The bitmap is made of the writer's longs, whose size shows only in big-endian order. Every
 * recorder sets some of the low 32 bits, HOSTNAME for one, and few set the next 32.
 */
static size_t announce_features(struct info_builder *b, struct cursor *c)
{
	const uint64_t first = load_u64(c->at, c->swap);
	const bool has_short_longs = is_big_endian(c->swap) && !(first & BIT(FEATURE_HOSTNAME)) &&
				     (first >> 32 & BIT(FEATURE_HOSTNAME) || !(uint32_t)first);
	const unsigned long_bits = has_short_longs ? 32 : 64;
	size_t count = 0;

	for (unsigned base = 0; base < FEATURE_BITS; base += long_bits) {
		uint64_t bits = has_short_longs ? cursor_u32(c) : cursor_u64(c);

		for (; bits; bits &= bits - 1, count++)
			feature_announce(b, base + (unsigned)__builtin_ctzll(bits));
	}
	return count;
}

static bool load_table_entry(const struct header_file *file, uint64_t offset, struct section *out)
{
	AUTO_FREE uint8_t *entry = load(file, (struct section){ offset, SECTION_SIZE });
	struct cursor c = cursor_over(entry, entry ? SECTION_SIZE : 0, file->builder->info.swap);

	*out = take_section(&c);
	return entry;
}

/* False if the file lacks it. */
static bool read_feature(const struct header_file *file, unsigned feature, uint64_t entry_offset)
{
	struct section section;

	if (!load_table_entry(file, entry_offset, &section) ||
	    (section.size && !holds(file, section)))
		return false;
	section.size = feature_bytes_wanted(feature, section.size);
	file->builder->offset = section.offset;
	if (section.size > PERF_MOST_SECTION_BYTES) {
		feature_note_damage(file->builder, feature);
		return true;
	}

	AUTO_FREE uint8_t *bytes = load(file, section);

	if (bytes)
		feature_read(file->builder, feature, bytes, section.size);
	return bytes;
}

static void read_features(const struct header_file *file, uint64_t table_offset)
{
	struct info_builder *b = file->builder;
	AUTO(text_free) struct text lost = { 0 };
	uint64_t entry_offset = MIN(table_offset, file->size);

	for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
		if (!b->has_feature[feature])
			continue;
		if (!read_feature(file, feature, entry_offset)) {
			text_add(&lost, lost.length ? ", " : "");
			perf_add_feature_name(&lost, feature);
		}
		entry_offset += SECTION_SIZE;
	}
	if (lost.length)
		diag_note(b->diags, &features_lost, file->size,
			  "these header sections lie past the end of the file, and are lost: %s",
			  lost.chars);
}

/* pconv record keeps its features among the records until it finishes. */
static bool begins_with_features(const struct header_file *file, struct section data)
{
	AUTO_FREE uint8_t *head = load(file, (struct section){ data.offset, sizeof(uint32_t) });
	struct cursor c = cursor_over(head, head ? sizeof(uint32_t) : 0, file->builder->info.swap);
	const uint32_t type = cursor_u32(&c);

	return type == RECORD_TRACING_DATA || type == RECORD_BUILD_ID || type == RECORD_FEATURE;
}

/* A size of 0 is a killed perf's, unless the feature table stands where records would. */
static bool is_unfinished(const struct header_file *file, struct section data, size_t features)
{
	struct section first;

	if (data.size)
		return !features && begins_with_features(file, data);
	return !features || !load_table_entry(file, data.offset, &first) ||
	       first.offset < data.offset + features * SECTION_SIZE || !holds(file, first);
}

bool header_read_sections(struct info_builder *b, int fd, uint64_t file_size,
			  struct data_extent *data, struct error *err)
{
	const struct header_file file = { b, fd, file_size };
	uint8_t bytes[HEADER_SIZE] = { 0 };
	const ssize_t got = file_read_at(fd, bytes, sizeof(bytes), 0);
	struct cursor c = cursor_over(bytes + MAGIC_SIZE, sizeof(bytes) - MAGIC_SIZE, b->info.swap);
	const uint64_t header_size = cursor_u64(&c);
	const uint64_t entry_size = cursor_u64(&c);
	const struct section attrs = take_section(&c);
	const struct section records = take_section(&c);
	const struct section types = take_section(&c);

	if (got < 0)
		return fail_errno(err, "cannot read");
	if ((uint64_t)got < MIN(header_size, HEADER_SIZE))
		return fail(err,
			    "the file ends at offset %zd, inside its header; fetch a whole copy",
			    got);
	if (header_size < EARLY_HEADER_SIZE || header_size > LARGEST_ENTRY_SIZE ||
	    records.offset < header_size)
		return fail(err,
			    "the header is damaged: it gives its own size as %" PRIu64 " and the "
			    "records' offset as %" PRIu64 "; record again, or fetch a good copy",
			    header_size, records.offset);
	if (!read_events(&file, attrs, entry_size, err))
		return false;

	const size_t features = header_size >= HEADER_SIZE ? announce_features(b, &c) : 0;

	*data = (struct data_extent){ records.offset, DATA_END_UNKNOWN };
	if (!is_unfinished(&file, records, features)) {
		if (__builtin_add_overflow(records.offset, records.size, &data->end) ||
		    data->end == DATA_END_UNKNOWN)
			data->end = DATA_END_UNKNOWN - 1;
		read_features(&file, data->end);
	}
	read_event_types(&file, types);
	return true;
}
