#include "decode/perf/decode.h"

#include "decode/model/rows.h"
#include "decode/perf/decoder.h"
#include "decode/perf/order/read_ahead.h"
#include "decode/perf/runs.h"
#include "decode/perf/watch.h"
#include "formats/perf/names.h"

enum {
	RECORDS_BETWEEN_CHECKS = 256, /* one record can add 8,000 stacks */
	RECORDS_BETWEEN_REPORTS = 8192,
};

static const struct diag_kind malformed_record = { "malformed_record", SEVERITY_ERROR };

static void connect_parts(struct decoder *d, const struct symbol_options *symbols)
{
	const struct perf_info *info = d->info;
	struct model *model = d->model;

	d->diags = model_diags(model);
	d->events = (struct event_states){ .info = info, .model = model };
	d->streams = (struct stream_ids){ .info = info, .model = model };
	d->chains = (struct chains){
		.info = info, .model = model, .deferred = &d->deferred, .diags = d->diags
	};
	d->details = (struct details){
		.info = info, .model = model, .loader = d->loader, .diags = d->diags
	};
	if (symbols) {
		struct symbolizer *symbolizer =
			symbolizer_new(symbols, info, model_workers(model), d->diags);

		model_use_symbolizer(model, symbolizer);
		d->chains.unwinder = unwinder_new(symbolizer, info);
	}
}

static void free_parts(struct decoder *d)
{
	vec_free(&d->members);
	details_free(&d->details);
	spe_tasks_free(&d->spe);
	vec_free(&d->chains.built);
	if (d->chains.unwinder)
		unwinder_free(d->chains.unwinder);
	deferred_free(&d->deferred);
	stream_ids_free(&d->streams);
	event_states_free(&d->events);
	model_free(d->model);
}

static void add_build_id(struct model *model, const struct perf_build_id *entry)
{
	/* The header names the kernel by its vmlinux when perf found one. */
	const bool is_kernel =
		entry->mode == MODE_KERNEL && entry->path[0] == '/' &&
		strncmp(strrchr(entry->path, '/'), "/vmlinu", strlen("/vmlinu")) == 0;

	if (entry->mode != MODE_GUEST_KERNEL && entry->mode != MODE_GUEST_USER)
		model_add_build_id(model, is_kernel ? KERNEL_DSO : entry->path, &entry->id);
}

static inline bool is_behind(const struct decoder *d)
{
	return d->events.list.count != d->info->events.count ||
	       d->streams.listed.count != d->info->ids.count ||
	       d->build_ids_seen != d->info->build_ids.count;
}

/* A pipe describes itself as it goes. */
static void catch_up(struct decoder *d)
{
	event_states_catch_up(&d->events);
	stream_ids_catch_up(&d->streams);
	for (; d->build_ids_seen < d->info->build_ids.count; d->build_ids_seen++)
		add_build_id(d->model, &d->info->build_ids.items[d->build_ids_seen]);
	model_set_traits(d->model, (struct recorder_traits){
					   .has_call_sites = d->info->dialect == DIALECT_SIMPLEPERF,
					   .has_switches = d->events.has_switch_records });
}

static void note_malformed(struct decoder *d, const struct perf_record *record)
{
	AUTO(text_free) struct text name = { 0 };

	perf_add_record_name(&name, record->type);
	diag_note(d->diags, &malformed_record, record->offset,
		  "a %s record of %u bytes does not hold its fields, and was skipped", name.chars,
		  record->size);
}

static inline void decode_record(struct decoder *d, const struct perf_record *record)
{
	const bool is_sound = LIKELY(record->type == RECORD_SAMPLE)
				      ? record->event == PERF_NO_INDEX || decode_sample(d, record)
				      : decode_sideband(d, record);

	if (UNLIKELY(!is_sound))
		note_malformed(d, record);
}

static void decode_deferred(struct decoder *d, bool is_last_call)
{
	struct perf_record record;

	while (deferred_take(&d->deferred, is_last_call, &record))
		decode_record(d, &record);
}

static void report_progress(const struct read_ahead *ahead, const struct decode_options *options)
{
	uint64_t done, total;

	if (!options->on_progress)
		return;
	read_ahead_progress(ahead, &done, &total);
	options->on_progress(options->progress_context, done, total);
}

static bool can_go_on(const struct decoder *d, const struct read_ahead *ahead, struct error *err)
{
	uint64_t done, total;

	read_ahead_progress(ahead, &done, &total);
	return model_can_go_on(d->model, details_footprint(&d->details), done, err);
}

static bool decode_records(struct decoder *d, struct perf_reader *reader,
			   const struct decode_options *options, struct error *err)
{
	struct read_ahead *ahead =
		read_ahead_new(reader, options->threads ? model_workers(d->model) : NULL);
	struct perf_record record;
	enum perf_next next;

	for (uint64_t n = 1; (next = read_ahead_next(ahead, &record, err)) == PERF_NEXT_RECORD;
	     n++) {
		if (UNLIKELY(is_behind(d)))
			catch_up(d);
		if (LIKELY(!d->events.has_deferred_chains)) {
			decode_record(d, &record);
		} else {
			deferred_put(&d->deferred, d->info, &record);
			decode_deferred(d, false);
		}
		if (UNLIKELY(n % RECORDS_BETWEEN_REPORTS == 0))
			report_progress(ahead, options);
		if (UNLIKELY(n % RECORDS_BETWEEN_CHECKS == 0) && !can_go_on(d, ahead, err))
			break;
	}
	report_progress(ahead, options);
	read_ahead_free(ahead);
	if (next != PERF_NEXT_END)
		return false;
	catch_up(d);
	decode_deferred(d, true);
	return true;
}

static bool finish_model(struct decoder *d, const struct perf_reader *reader, struct diags *diags,
			 struct error *err)
{
	const struct perf_info *info = d->info;
	AUTO_FREE struct label *metadata = xcalloc(info->metadata.count, sizeof(*metadata));
	const struct recording recording = {
		.uid = perf_reader_uid(reader),
		.host = info->hostname,
		.kernel = info->kernel_release,
		.arch = info->arch,
		.command = info->command,
		.clock = info->events.count ? perf_clock_name(&info->events.items->attr) : NULL,
		.is_complete = perf_reader_is_complete(reader),
		.has_wall_offset = info->has_wall_offset,
		.wall_offset_ns = info->wall_offset_ns,
		.metadata = metadata,
		.metadata_count = info->metadata.count,
	};

	for (size_t i = 0; i < info->metadata.count; i++)
		metadata[i] = (struct label){ info->metadata.items[i].key,
					      info->metadata.items[i].value };
	for (uint32_t i = 0; i < info->ids.count; i++)
		stream_ids_set_target(&d->streams, i);
	event_states_describe(&d->events);
	watch_describe(&d->events);
	return model_finish(d->model, &recording, diags, err);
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

bool decode_recording(struct perf_reader *reader, struct diags *diags,
		      const struct decode_options *options, struct db_loader *loader,
		      struct error *err)
{
	AUTO(free_parts)
	struct decoder d = { .info = perf_reader_info(reader),
			     .loader = loader,
			     .model = model_open(loader, options) };

	connect_parts(&d, options->symbols);
	if (!decode_records(&d, reader, options, err) || !finish_model(&d, reader, diags, err))
		return false;
	details_store(&d.details);
	runs_store(&d);
	store_record_counts(loader, reader);
	return db_loader_is_sound(loader, err);
}
