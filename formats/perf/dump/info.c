/* The lines before and after the records. */
#include "formats/perf/dump/dump.h"

#include "formats/perf/dump/fields.h"
#include "formats/perf/names.h"

#include <inttypes.h>

static void dump_event(struct text *out, const struct perf_info *info, size_t index)
{
	const struct perf_event *event = &info->events.items[index];
	AUTO(text_free) struct text usual_name = { 0 };

	perf_event_usual_name(&usual_name, &event->attr);
	text_printf(out, "event %zu", index);
	dump_string(out, "name", event->name ? event->name : usual_name.chars);
	dump_string(out, "pmu", perf_event_pmu(info, &event->attr));
	dump_unsigned(out, "leader", event->leader);
	dump_unsigned(out, "position", event->position);
	dump_string(out, "group", event->group_name);
	dump_string(out, "unit", event->unit);
	if (event->scale != 0)
		text_printf(out, " scale=%g", event->scale);
	text_add(out, " attr=");
	perf_add_attr_json(out, &event->attr);
	text_add_char(out, '\n');
}

static void dump_id(struct text *out, const struct perf_id *id)
{
	text_printf(out, "id %" PRIu64, id->id);
	dump_unsigned(out, "event", id->event);
	text_add_char(out, '\n');
}

static void dump_metadata(struct text *out, const struct perf_metadata *entry)
{
	text_add(out, "metadata");
	dump_string(out, "key", entry->key);
	dump_string(out, "value", entry->value);
	text_add_char(out, '\n');
}

static void dump_build_id(struct text *out, const struct perf_build_id *entry)
{
	text_add(out, "binary");
	dump_bytes(out, "build_id", entry->id.bytes, entry->id.size);
	dump_unsigned(out, "mode", entry->mode);
	dump_signed(out, "pid", entry->pid);
	dump_string(out, "path", entry->path);
	text_add_char(out, '\n');
}

void dump_info(struct text *out, const struct perf_info *info, struct dump_progress *progress)
{
	while (progress->events < info->events.count)
		dump_event(out, info, progress->events++);
	while (progress->ids < info->ids.count)
		dump_id(out, &info->ids.items[progress->ids++]);
	while (progress->metadata < info->metadata.count)
		dump_metadata(out, &info->metadata.items[progress->metadata++]);
	while (progress->build_ids < info->build_ids.count)
		dump_build_id(out, &info->build_ids.items[progress->build_ids++]);
}

void dump_summary(struct text *out, const struct perf_reader *reader)
{
	size_t types;
	const struct perf_record_count *counts = perf_reader_counts(reader, &types);

	text_add(out, "counts");
	for (size_t i = 0; i < types; i++) {
		text_add_char(out, ' ');
		perf_add_record_name(out, counts[i].type);
		text_printf(out, "=%" PRIu64, counts[i].count);
	}
	text_printf(out, "\nend complete=%d uid=%s\n", perf_reader_is_complete(reader),
		    perf_reader_uid(reader));
}
