#include "formats/perf/read/info_builder.h"

#include "formats/perf/limits.h"

#include <inttypes.h>

static const struct diag_kind unknown_attr = { "unknown_attr_field", SEVERITY_INFO };
static const struct diag_kind duplicate_id = { "duplicate_id", SEVERITY_WARNING };

enum {
	KNOWN_SAMPLE_FIELDS = (SAMPLE_WEIGHT_STRUCT << 1) - 1,
	KNOWN_READ_FIELDS = (FORMAT_LOST << 1) - 1,
};

void info_builder_free(struct info_builder *b)
{
	struct perf_info *info = &b->info;

	vec_each(event, &info->events)
		vec_free(&event->cpus);
	vec_free(&info->events);
	vec_free(&info->ids);
	table_free(&info->id_index);
	vec_free(&info->metadata);
	vec_free(&info->build_ids);
	vec_free(&info->pmus);
	vec_free(&info->threads);
	vec_free(&info->cpus);
	vec_free(&info->spe_cores);
	vec_free(&info->runs);
	vec_free(&info->changes);
	vec_free(&info->totals);
	arena_free(&info->arena);
	vec_free(&b->notes);
	table_free(&b->metadata_index);
	table_free(&b->first_event_by_config);
}

bool info_allows(struct info_builder *b, uint64_t count, uint64_t most, const char *what)
{
	if (count > most && !b->is_refused) {
		b->is_refused = true;
		error_set(&b->refusal,
			  "at offset %" PRIu64 ": more than %" PRIu64
			  " %s, which is pconv's limit; "
			  "if the file is not damaged, record less at a time",
			  b->offset, most, what);
	}
	return !b->is_refused;
}

bool info_admits(struct info_builder *b, uint64_t size)
{
	b->header_bytes += size;
	return info_allows(b, size, PERF_MOST_SECTION_BYTES, "bytes in one section") &&
	       info_allows(b, b->header_bytes, PERF_MOST_HEADER_BYTES, "bytes of header");
}

void info_add_id(struct info_builder *b, uint64_t id, uint32_t event)
{
	struct perf_info *info = &b->info;
	const uint32_t known = perf_info_find_id(info, id);

	if (known != PERF_NO_INDEX) {
		if (info->ids.items[known].event != event)
			diag_note(b->diags, &duplicate_id, b->offset,
				  "two events claim the id %" PRIu64 "; the first gets its records",
				  id);
	} else if (id && info_allows(b, info->ids.count + 1, PERF_MOST_IDS, "event ids")) {
		vec_push(&info->ids, { id, event, PERF_NO_INDEX, -1, -1 });
		table_put(&info->id_index, KEY(id, 0), (uint32_t)info->ids.count);
	}
}

void info_add_event(struct info_builder *b, const uint8_t *attr, size_t size, struct perf_words ids)
{
	struct perf_info *info = &b->info;
	const uint32_t index = (uint32_t)info->events.count;

	if (!info_allows(b, index + 1, PERF_MOST_EVENTS, "events"))
		return;

	struct perf_event *event = vec_add(&info->events);

	event->leader = index;
	if (!perf_attr_decode(attr, size, info->swap, &event->attr) ||
	    event->attr.sample_type > KNOWN_SAMPLE_FIELDS ||
	    event->attr.read_format > KNOWN_READ_FIELDS)
		diag_note(b->diags, &unknown_attr, b->offset,
			  "event %" PRIu32 " has settings newer than pconv; they were skipped",
			  index);
	event->fixed_sample_size = count_bits(event->attr.sample_type & FIXED_FIELDS) * WORD_SIZE;
	if (trailer_fields(&event->attr) != trailer_fields(&info->events.items[0].attr))
		info->has_mixed_trailers = true;
	if (!table_get(&b->first_event_by_config, KEY(event->attr.config, 0)))
		table_put(&b->first_event_by_config, KEY(event->attr.config, 0), index + 1);
	for (uint32_t i = 0; i < ids.count && !b->is_refused; i++)
		info_add_id(b, perf_word(&ids, i), index);
	info_apply_note(b, index);
}

struct perf_event *info_event_of(struct info_builder *b, uint64_t id)
{
	const uint32_t known = perf_info_find_id(&b->info, id);

	return known == PERF_NO_INDEX ? NULL
				      : &b->info.events.items[b->info.ids.items[known].event];
}

struct event_note *info_note(struct info_builder *b, uint32_t index)
{
	return vec_slot(&b->notes, index);
}

void info_apply_note(struct info_builder *b, uint32_t index)
{
	if (index >= b->notes.count || index >= b->info.events.count)
		return;

	const struct event_note *note = &b->notes.items[index];
	struct perf_event *event = &b->info.events.items[index];

	if (!event->name && note->config == event->attr.config)
		event->name = note->name;
	event->group_name = note->group_name;
	event->position = note->position;
	event->leader = index - note->position;
}

const char *info_set_metadata(struct info_builder *b, const char *key, const char *format, ...)
{
	struct perf_info *info = &b->info;
	const struct key hashed = key_of_text(key, 0);
	uint32_t number = table_get(&b->metadata_index, hashed);
	va_list args;

	va_start(args, format);
	AUTO_FREE char *value = xvasprintf(format, args);
	va_end(args);

	if (!*value ||
	    !info_allows(b, info->metadata.count + !number, PERF_MOST_METADATA_KEYS, "header keys"))
		return NULL;
	if (!number) {
		vec_add(&info->metadata)->key = arena_strdup(&info->arena, key);
		number = (uint32_t)info->metadata.count;
		table_put(&b->metadata_index, hashed, number);
	}
	return info->metadata.items[number - 1].value = arena_strdup(&info->arena, value);
}

void info_set_dialect(struct info_builder *b, enum perf_dialect dialect)
{
	static const char *const names[] = { "perf", "simpleperf", "hiperf" };

	b->info.dialect = dialect;
	info_set_metadata(b, "dialect", "%s", names[dialect]);
}

const char *info_keep_text(struct info_builder *b, const struct cursor *c)
{
	return c->left && *c->at ? arena_strndup(&b->info.arena, (const char *)c->at, c->left)
				 : NULL;
}
