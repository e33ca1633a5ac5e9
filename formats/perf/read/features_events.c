/* Features that name and group the events, and those that identify binaries. */
#include "formats/perf/read/features.h"

#include "formats/perf/limits.h"
#include "formats/perf/read/tracing_data.h"

#include <limits.h>

static const char *keep(struct info_builder *b, struct header_string string)
{
	const struct cursor chars = cursor_over(string.chars, (size_t)string.length, false);

	return info_keep_text(b, &chars);
}

static void describe_event(struct info_builder *b, uint32_t index, const struct perf_attr *attr,
			   const char *name, struct perf_words ids)
{
	struct perf_event *event = ids.count ? info_event_of(b, perf_word(&ids, 0)) : NULL;

	if (event) {
		event->name = name ? name : event->name;
		return;
	}

	struct event_note *note = info_note(b, index);

	note->name = name;
	note->config = attr->config;
	info_apply_note(b, index);
	if (index < b->info.events.count && b->info.events.items[index].attr.config == attr->config)
		for (uint32_t i = 0; i < ids.count; i++)
			info_add_id(b, perf_word(&ids, i), index);
}

void feature_event_descriptions(struct info_builder *b, struct cursor *c)
{
	const uint32_t count = cursor_u32(c);
	const uint32_t attr_size = cursor_u32(c);

	c->overrun |= attr_size < ATTR_FIRST_SIZE || count > PERF_MOST_EVENTS;
	for (uint32_t i = 0; i < count && !c->overrun; i++) {
		const uint8_t *bytes = cursor_bytes(c, attr_size);
		const uint32_t id_count = cursor_u32(c);
		const struct header_string name = take_header_string(c);
		const struct perf_words ids = cursor_words(c, id_count);
		struct perf_attr attr;

		if (c->overrun)
			return;
		perf_attr_decode(bytes, attr_size, c->swap, &attr);
		describe_event(b, i, &attr, keep(b, name), ids);
	}
}

void feature_groups(struct info_builder *b, struct cursor *c)
{
	const uint64_t event_count = b->info.is_pipe ? PERF_MOST_EVENTS : b->info.events.count;
	uint64_t first_free = 0;

	for (uint32_t left = cursor_u32(c); left && !c->overrun; left--) {
		const char *name = keep(b, take_header_string(c));
		const uint32_t leader = cursor_u32(c);
		const uint32_t members = cursor_u32(c);

		c->overrun |= leader < first_free || (uint64_t)leader + members > event_count;
		if (c->overrun ||
		    !info_allows(b, members, PERF_MOST_GROUP_MEMBERS, "events in one group"))
			return;
		for (uint32_t i = 0; i < members; i++) {
			struct event_note *note = info_note(b, leader + i);

			note->group_name = name && strcmp(name, "{anon_group}") != 0 ? name : NULL;
			note->position = i;
			info_apply_note(b, leader + i);
		}
		first_free = leader + members;
	}
}

/* It is keyed by config alone, which events of different types share: name only the first. */
void feature_event_type(struct info_builder *b, struct cursor *c)
{
	const uint32_t number = table_get(&b->first_event_by_config, KEY(cursor_u64(c), 0));

	if (number && !b->info.events.items[number - 1].name)
		b->info.events.items[number - 1].name = info_keep_text(b, c);
}

void feature_build_id(struct info_builder *b, struct cursor *c, uint16_t misc, bool has_pid)
{
	struct perf_build_id entry = { .mode = misc & MISC_MODE_MASK, .pid = -1 };
	const size_t longest = sizeof(entry.id.bytes);

	if (has_pid)
		entry.pid = (int32_t)cursor_u32(c);

	const uint8_t *field = cursor_bytes(c, BUILD_ID_FIELD_SIZE);

	entry.path = info_keep_text(b, c);
	if (!field || !entry.path)
		return;
	entry.id.size = misc & MISC_BUILD_ID_SIZE ? MIN(field[longest], longest) : longest;
	memcpy(entry.id.bytes, field, entry.id.size);
	vec_push(&b->info.build_ids, entry);
}

/* The earliest entries have no pid, which shows in where the kernel's name starts. */
static bool build_ids_have_pids(struct cursor c)
{
	static const char kernel[] = "[kernel.kallsyms]";

	while (cursor_holds(&c, 1, RECORD_HEADER_SIZE)) {
		const size_t size = MAX(load_u16(c.at + RECORD_SIZE_AT, c.swap), 1);
		const size_t name_at = RECORD_HEADER_SIZE + BUILD_ID_FIELD_SIZE;
		const uint8_t *entry = cursor_bytes(&c, size);

		if (entry && size >= name_at + sizeof(kernel) &&
		    memcmp(entry + name_at, kernel, sizeof(kernel)) == 0)
			return false;
	}
	return true;
}

void feature_build_ids(struct info_builder *b, struct cursor *c)
{
	const bool has_pid = build_ids_have_pids(*c);

	while (c->left && !c->overrun) {
		cursor_u32(c); /* a record type, not always set */

		const uint16_t misc = cursor_u16(c);
		const size_t size = (size_t)cursor_u16(c) - RECORD_HEADER_SIZE;
		struct cursor entry = cursor_over(cursor_bytes(c, size), size, c->swap);

		if (c->overrun)
			return;
		feature_build_id(b, &entry, misc, has_pid);
		c->overrun = entry.overrun;
	}
}

/* Gives each nameless tracepoint the "system:name" of the format with its id. */
static void name_tracepoints(struct info_builder *b, struct tracing_formats *formats)
{
	AUTO(table_free) struct table by_id = { 0 };
	VEC(const char *) names = { 0 };
	struct tracing_format format;

	while (tracing_formats_next(formats, &format)) {
		if (!format.name || !table_get(&b->first_event_by_config, KEY(format.id, 0)) ||
		    table_get(&by_id, KEY(format.id, 0)))
			continue;

		AUTO_FREE char *name = xasprintf("%.*s:%.*s", NAME_MAX, format.system,
						 format.name_length, format.name);

		vec_push(&names, arena_strdup(&b->info.arena, name));
		table_put(&by_id, KEY(format.id, 0), (uint32_t)names.count);
	}
	vec_each(event, &b->info.events) {
		const uint32_t number = table_get(&by_id, KEY(event->attr.config, 0));

		if (number && names.items && !event->name && event->attr.type == TYPE_TRACEPOINT)
			event->name = names.items[number - 1];
	}
	vec_free(&names);
}

void feature_tracing_data(struct info_builder *b, struct cursor *c)
{
	struct tracing_formats formats;

	if (b->info.tracing_data)
		return;
	if (!tracing_formats_open(&formats, c->at, c->left)) {
		c->overrun = true;
		return;
	}
	b->info.tracing_data = memcpy(arena_alloc(&b->info.arena, c->left), c->at, c->left);
	b->info.tracing_data_size = c->left;
	name_tracepoints(b, &formats);
	c->overrun = formats.rest.overrun;
}

/* A PMU's own options, such as a trace's, go into the attr's config but not into the list. */
static bool is_event(const struct perf_attr *attr, const char *type, const char *config)
{
	return strtoul(type, NULL, 10) == attr->type &&
	       (attr->type > TYPE_BREAKPOINT || strtoull(config, NULL, 10) == attr->config);
}

/* Lines of "name,type,config", one for each attr in order. A name may hold commas. */
static void name_simpleperf_events(struct info_builder *b, const char *lines)
{
	vec_each(event, &b->info.events) {
		const char *line_end = strchrnul(lines, '\n');
		const char *config = memrchr(lines, ',', (size_t)(line_end - lines));
		const char *type = config ? memrchr(lines, ',', (size_t)(config - lines)) : NULL;

		if (type && type > lines && is_event(&event->attr, type + 1, config + 1))
			event->name = arena_strndup(&b->info.arena, lines, (size_t)(type - lines));
		lines = line_end + (*line_end != '\0');
	}
}

void feature_simpleperf_meta_info(struct info_builder *b, struct cursor *c)
{
	while (c->left && *c->at) {
		const char *name = cursor_c_string(c);
		const char *value = cursor_c_string(c);
		AUTO_FREE char *key = xasprintf("simpleperf.%s", name);

		info_set_metadata(b, key, "%s", value);
		if (strcmp(name, "event_type_info") == 0 && !b->has_simpleperf_names) {
			b->has_simpleperf_names = true;
			name_simpleperf_events(b, value);
		}
	}
}
