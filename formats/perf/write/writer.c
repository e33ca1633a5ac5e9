#include "formats/perf/write/writer.h"

#include "base/file.h"

#include <errno.h>

#define MAGIC 0x32454c4946524550ULL /* "PERFILE2" */

enum {
	PIPE_HEADER_SIZE = offsetof(struct perf_file_header, attr_entry_size),
	/* perf 6.1 refuses a higher number than this as the end of a pipe's features. */
	END_OF_FEATURES = FEATURE_PMU_CAPS + 1,
	IDS_PER_INDEX = 2000,
	ALIGNMENT = 8,
	LONGEST_FEATURE = UINT16_MAX - 3 * ALIGNMENT, /* beside a header, its number and padding */
	UPDATE_UNIT = 0,
	UPDATE_SCALE = 1,
	UPDATE_NAME = 2,
};

static void put_attr_table(struct text *out, const struct perf_description *description,
			   struct perf_file_header *header)
{
	const uint32_t attr_size = perf_description_attr_size(description);
	struct text table = { 0 };

	for (uint32_t i = 0; i < description->events.count; i++) {
		perf_put_attr(&table, &description->events.items[i].attr, attr_size);
		perf_put_u64(&table, out->length);
		perf_put_u64(&table, perf_put_event_ids(out, description, i) * sizeof(uint64_t));
	}
	header->attr_entry_size = attr_size + sizeof(struct perf_section);
	header->attrs = (struct perf_section){ out->length, table.length };
	text_add_bytes(out, table.chars, table.length);
	text_free(&table);
}

static bool put_attr_records(struct text *out, const struct perf_description *description)
{
	const uint32_t attr_size = perf_description_attr_size(description);

	for (uint32_t i = 0; i < description->events.count; i++) {
		const size_t start = perf_begin_record(out, RECORD_ATTR, 0);

		perf_put_attr(out, &description->events.items[i].attr, attr_size);
		perf_put_event_ids(out, description, i);
		if (!perf_end_record(out, start))
			return false;
	}
	return true;
}

static struct perf_section put_section(struct text *out, enum feature feature,
				       const struct text *section, bool as_records)
{
	const size_t start = out->length;
	/* Tracing data follows its record, and build ids are records already. */
	const bool is_inside_record = as_records && feature > FEATURE_BUILD_ID;

	if (feature == FEATURE_TRACING_DATA) {
		perf_begin_record(out, RECORD_TRACING_DATA, 0);
		perf_put_u32(out, section->length + -section->length % ALIGNMENT);
		perf_end_record(out, start);
	} else if (is_inside_record) {
		perf_begin_record(out, RECORD_FEATURE, 0);
		perf_put_u64(out, feature);
	}

	const struct perf_section placed = { out->length, section->length };

	text_add_bytes(out, text_chars(section), section->length);
	perf_put_zeros(out, -out->length % ALIGNMENT);
	if (is_inside_record)
		perf_end_record(out, start);
	return placed;
}

static bool fits_record(enum feature feature, const struct text *section)
{
	return feature <= FEATURE_BUILD_ID || section->length <= LONGEST_FEATURE;
}

/* Puts either the features that fit a record, or the others bare. */
static void put_features(struct text *out, struct perf_writer *writer,
			 const struct perf_description *description, bool as_records)
{
	AUTO(text_free) struct text section = { 0 };

	for (uint32_t feature = 1; feature < COUNT_OF(writer->sections); feature++) {
		text_clear(&section);
		if (!perf_put_feature(&section, description, feature))
			continue;
		if (fits_record(feature, &section) == as_records)
			writer->sections[feature] = put_section(out, feature, &section, as_records);
		writer->features |= BIT(feature);
	}
}

static void put_end_of_features(struct text *out)
{
	const size_t start = perf_begin_record(out, RECORD_FEATURE, 0);

	perf_put_u64(out, END_OF_FEATURES);
	perf_end_record(out, start);
}

/* Names come twice, since EVENT_DESC outgrows a record when there are very many ids. */
static void put_event_updates(struct text *out, const struct perf_description *description)
{
	AUTO_FREE bool *is_done = xcalloc(description->events.count, sizeof(bool));

	vec_each(id, &description->ids) {
		const struct perf_event *event = &description->events.items[id->event];

		if (is_done[id->event])
			continue;
		is_done[id->event] = true;
		if (event->name)
			perf_put_update(out, UPDATE_NAME, id->id, event->name,
					strlen(event->name) + 1);
		if (event->unit)
			perf_put_update(out, UPDATE_UNIT, id->id, event->unit,
					strlen(event->unit) + 1);
		if (event->scale != 0)
			perf_put_update(out, UPDATE_SCALE, id->id, &event->scale,
					sizeof(event->scale));
	}
}

static void put_id_index(struct text *out, const struct perf_description *description)
{
	VEC(const struct perf_id *) indexed = { 0 };

	vec_each(id, &description->ids)
		if (id->ring != PERF_NO_INDEX)
			vec_push(&indexed, id);
	for (size_t first = 0; first < indexed.count; first += IDS_PER_INDEX) {
		const size_t count = MIN(indexed.count - first, IDS_PER_INDEX);
		const size_t start = perf_begin_record(out, RECORD_ID_INDEX, 0);

		perf_put_u64(out, count);
		for (size_t i = first; i < first + count; i++) {
			perf_put_u64(out, indexed.items[i]->id);
			perf_put_u64(out, indexed.items[i]->ring);
			perf_put_u64(out, (int64_t)indexed.items[i]->cpu);
			perf_put_u64(out, (int64_t)indexed.items[i]->tid);
		}
		perf_end_record(out, start);
	}
	vec_free(&indexed);
}

bool perf_writer_start(struct perf_writer *writer, int fd, bool is_pipe,
		       const struct perf_description *description)
{
	const size_t header_size = is_pipe ? PIPE_HEADER_SIZE : sizeof(writer->header);
	AUTO(text_free) struct text out = { 0 };

	*writer = (struct perf_writer){
		.fd = fd,
		.is_pipe = is_pipe,
		.header = { .magic = MAGIC, .size = header_size },
	};
	perf_put_zeros(&out, header_size);
	if (!is_pipe) {
		put_attr_table(&out, description, &writer->header);
		put_features(&out, writer, description, false); /* a pipe must go without these */
		writer->header.data.offset = out.length;
	} else if (!put_attr_records(&out, description)) {
		errno = EMSGSIZE;
		return false;
	}
	put_features(&out, writer, description, true);
	if (is_pipe)
		put_end_of_features(&out);
	writer->data_offset = out.length;
	put_event_updates(&out, description);
	put_id_index(&out, description);
	memcpy(out.chars, &writer->header, header_size);
	return perf_writer_write(writer, out.chars, out.length);
}

bool perf_writer_write(struct perf_writer *writer, const void *bytes, size_t size)
{
	if (!file_write(writer->fd, bytes, size))
		return false;
	writer->size += size;
	return true;
}

bool perf_writer_checkpoint(struct perf_writer *writer)
{
	const uint64_t size = writer->size - writer->header.data.offset;

	return writer->is_pipe || file_write_at(writer->fd, &size, sizeof(size),
						offsetof(struct perf_file_header, data.size));
}

bool perf_writer_finish(struct perf_writer *writer)
{
	struct perf_file_header *header = &writer->header;
	AUTO(text_free) struct text table = { 0 };
	AUTO(text_free) struct text build_ids = { 0 };

	if (writer->is_pipe)
		return true;
	if (writer->revised && perf_put_feature(&build_ids, writer->revised, FEATURE_BUILD_ID)) {
		writer->features |= BIT(FEATURE_BUILD_ID);
		writer->sections[FEATURE_BUILD_ID] = (struct perf_section){
			writer->size +
				__builtin_popcountll(writer->features) * sizeof(*writer->sections),
			build_ids.length,
		};
	}
	for (uint32_t feature = 0; feature < COUNT_OF(writer->sections); feature++)
		if (writer->features & BIT(feature))
			text_add_bytes(&table, &writer->sections[feature],
				       sizeof(*writer->sections));
	text_add_bytes(&table, text_chars(&build_ids), build_ids.length);
	header->data =
		(struct perf_section){ writer->data_offset, writer->size - writer->data_offset };
	header->features[0] = writer->features;
	return perf_writer_write(writer, table.chars, table.length) &&
	       file_write_at(writer->fd, header, sizeof(*header), 0);
}
