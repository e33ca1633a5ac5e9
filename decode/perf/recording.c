#include "decode/perf/recording.h"

#include "base/version.h"
#include "formats/perf/names.h"

static void store_row(const struct decoder *decoder, const struct perf_reader *reader,
		      const char *path)
{
	const struct perf_info *info = decoder->info;
	const struct time_span span =
		decoder->sample_span.first ? decoder->sample_span : decoder->record_span;
	const char *clock = info->events.count ? perf_clock_name(&info->events.items->attr) : NULL;

	db_insert(decoder->loader, "_recording", DB_INT(RECORDING_ID),
		  DB_TEXT(perf_reader_uid(reader)), DB_BYTES(path), DB_BYTES(info->hostname),
		  DB_BYTES(info->kernel_release), DB_BYTES(info->arch), DB_BYTES(info->command),
		  DB_TEXT(clock), DB_INT_IF(info->has_wall_offset, info->wall_offset_ns),
		  DB_TIME(span.first), DB_TIME(span.last), DB_INT(perf_reader_is_complete(reader)),
		  DB_TEXT(PCONV_VERSION), DB_INT(1), DB_INT(decoder->samples));
}

static void store_metadata(const struct decoder *decoder, const struct decode_options *options)
{
	vec_each(entry, &decoder->info->metadata)
		db_insert(decoder->loader, "_metadata", DB_INT(RECORDING_ID), DB_BYTES(entry->key),
			  DB_BYTES(entry->value));
	for (size_t i = 0; i < options->label_count; i++) {
		AUTO_FREE char *key = xasprintf("label.%s", options->labels[i].key);

		db_insert(decoder->loader, "_metadata", DB_INT(RECORDING_ID), DB_BYTES(key),
			  DB_BYTES(options->labels[i].value));
	}
}

static void store_record_counts(struct db_loader *loader, const struct perf_reader *reader)
{
	size_t count;
	const struct perf_record_count *counts = perf_reader_counts(reader, &count);

	for (size_t i = 0; i < count; i++) {
		AUTO(text_free) struct text name = { 0 };

		perf_add_record_name(&name, counts[i].type);
		db_insert(loader, "_record_count", DB_INT(RECORDING_ID), DB_TEXT(name.chars),
			  DB_INT(counts[i].count));
	}
}

void recording_store(const struct decoder *decoder, const struct perf_reader *reader,
		     const struct diags *diags, const struct decode_options *options)
{
	store_row(decoder, reader, options->path);
	store_metadata(decoder, options);
	store_record_counts(decoder->loader, reader);
	vec_each(entry, &diags->entries)
		db_insert(decoder->loader, "_diagnostic", DB_INT(RECORDING_ID),
			  DB_TEXT(entry->kind->code), DB_TEXT(severity_name(entry->kind->severity)),
			  DB_INT(entry->count),
			  DB_INT_IF(entry->first_offset != DIAG_NO_OFFSET, entry->first_offset),
			  DB_BYTES(entry->message));
}
