#include "decode/perf/recording.h"

#include "base/version.h"
#include "decode/perf/runs.h"
#include "formats/perf/names.h"

static void store_row(const struct decoder *decoder, const struct perf_reader *reader,
		      const char *path)
{
	const struct perf_info *info = decoder->info;
	const struct time_span span =
		decoder->sample_span.first ? decoder->sample_span : decoder->record_span;
	const char *clock = info->events.count ? perf_clock_name(&info->events.items->attr) : NULL;

	db_insert(decoder->loader, _recording, .id = DB_INT(RECORDING_ID),
		  .uid = DB_TEXT(perf_reader_uid(reader)), .path = DB_BYTES(path),
		  .host = DB_BYTES(info->hostname), .kernel = DB_BYTES(info->kernel_release),
		  .arch = DB_BYTES(info->arch), .command = DB_BYTES(info->command),
		  .clock = DB_TEXT(clock),
		  .wall_offset_ns = DB_INT_IF(info->has_wall_offset, info->wall_offset_ns),
		  .first_ts = DB_TIME(span.first), .last_ts = DB_TIME(span.last),
		  .is_complete = DB_INT(perf_reader_is_complete(reader)),
		  .converter = DB_TEXT(PCONV_VERSION), .sample_lo = DB_INT(1),
		  .sample_hi = DB_INT(decoder->samples));
}

static void store_metadata(const struct decoder *decoder, const struct decode_options *options)
{
	vec_each(entry, &decoder->info->metadata)
		db_insert(decoder->loader, _metadata, .recording_id = DB_INT(RECORDING_ID),
			  .key = DB_BYTES(entry->key), .value = DB_BYTES(entry->value));
	for (size_t i = 0; i < options->label_count; i++) {
		AUTO_FREE char *key = xasprintf("label.%s", options->labels[i].key);

		db_insert(decoder->loader, _metadata, .recording_id = DB_INT(RECORDING_ID),
			  .key = DB_BYTES(key), .value = DB_BYTES(options->labels[i].value));
	}
}

static void store_record_counts(struct db_loader *loader, const struct perf_reader *reader)
{
	size_t count;
	const struct perf_record_count *counts = perf_reader_counts(reader, &count);

	for (size_t i = 0; i < count; i++) {
		AUTO(text_free) struct text name = { 0 };

		perf_add_record_name(&name, counts[i].type);
		db_insert(loader, _record_count, .recording_id = DB_INT(RECORDING_ID),
			  .type = DB_TEXT(name.chars), .count = DB_INT(counts[i].count));
	}
}

void recording_store(const struct decoder *decoder, const struct perf_reader *reader,
		     const struct diags *diags, const struct decode_options *options)
{
	store_row(decoder, reader, options->path);
	store_metadata(decoder, options);
	runs_store(decoder);
	store_record_counts(decoder->loader, reader);
	vec_each(entry, &diags->entries)
		db_insert(decoder->loader, _diagnostic, .recording_id = DB_INT(RECORDING_ID),
			  .code = DB_TEXT(entry->kind->code),
			  .severity = DB_TEXT(severity_name(entry->kind->severity)),
			  .count = DB_INT(entry->count),
			  .first_offset = DB_INT_IF(entry->first_offset != DIAG_NO_OFFSET,
						    entry->first_offset),
			  .message = DB_BYTES(entry->message));
}
