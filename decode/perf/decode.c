#include "decode/perf/decode.h"

#include "decode/perf/footprint.h"
#include "decode/perf/read_ahead.h"
#include "decode/perf/recording.h"
#include "formats/perf/names.h"

enum {
	RECORDS_BETWEEN_CHECKS = 256, /* one record can add 8,000 stacks */
	RECORDS_BETWEEN_REPORTS = 8192,
};

static const struct diag_kind malformed_record = { "malformed_record", SEVERITY_ERROR };

static void connect_parts(struct decoder *d, const struct symbol_options *symbols)
{
	const struct perf_info *info = d->info;
	struct db_loader *loader = d->loader;
	struct diags *diags = &d->diags;
	struct symbolizer *symbolizer =
		symbols ? symbolizer_new(symbols, info, d->workers, diags) : NULL;

	d->events = (struct events){ .info = info, .diags = diags };
	d->streams = (struct streams){ .info = info };
	d->dsos = (struct dsos){ .info = info, .symbolizer = symbolizer, .diags = diags };
	maps_init(&d->maps, &d->tasks, &d->dsos, loader);
	d->stacks = (struct stacks){ .maps = &d->maps };
	d->chains = (struct chains){ .stacks = &d->stacks,
				     .deferred = &d->deferred,
				     .unwinder = symbolizer ? unwinder_new(symbolizer, info) : NULL,
				     .diags = diags };
	d->details = (struct details){
		.info = info, .stacks = &d->stacks, .loader = loader, .diags = diags
	};
	d->losses = (struct losses){ .streams = &d->streams, .loader = loader };
	d->throttles = (struct throttles){ .streams = &d->streams, .loader = loader };
	d->readings = (struct readings){ .events = &d->events,
					 .streams = &d->streams,
					 .losses = &d->losses,
					 .loader = loader,
					 .diags = diags };
	d->counters = (struct counters){
		.streams = &d->streams, .tasks = &d->tasks, .loader = loader, .diags = diags
	};
	d->off_cpu = (struct off_cpu){ .events = &d->events, .tasks = &d->tasks, .loader = loader };
}

static void free_parts(struct decoder *d)
{
	call_tree_free(&d->call_tree);
	frames_free(&d->frames);
	profile_free(&d->profile);
	vec_free(&d->waiting.shares);
	off_cpu_free(&d->off_cpu);
	counters_free(&d->counters);
	readings_free(&d->readings);
	throttles_free(&d->throttles);
	losses_free(&d->losses);
	details_free(&d->details);
	vec_free(&d->chains.built);
	deferred_free(&d->deferred);
	stacks_free(&d->stacks);
	if (d->dsos.symbolizer) {
		unwinder_free(d->chains.unwinder);
		symbolizer_free(d->dsos.symbolizer);
	}
	workers_free(d->workers);
	diags_free(&d->diags);
	dsos_free(&d->dsos);
	tasks_free(&d->tasks);
	streams_free(&d->streams);
	events_free(&d->events);
}

/* A pipe announces its events as it goes. */
static void catch_up(struct decoder *d)
{
	events_catch_up(&d->events);
	streams_catch_up(&d->streams);
	d->stacks.has_call_sites = d->info->dialect == DIALECT_SIMPLEPERF;
}

static void note_malformed(struct decoder *d, const struct perf_record *record)
{
	AUTO(text_free) struct text name = { 0 };

	perf_add_record_name(&name, record->type);
	diag_note(&d->diags, &malformed_record, record->offset,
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

static bool can_go_on(const struct decoder *d, const struct read_ahead *ahead,
		      const struct decode_options *options, struct error *err)
{
	uint64_t done, total;

	read_ahead_progress(ahead, &done, &total);
	if (!footprint_check(d, done, err))
		return fail_in(err, "%s",
			       strcmp(options->path, "-") ? options->path : "standard input");
	return db_loader_is_sound(d->loader, err);
}

static bool decode_records(struct decoder *d, struct perf_reader *reader,
			   const struct decode_options *options, struct error *err)
{
	struct read_ahead *ahead = read_ahead_new(reader, options->threads ? d->workers : NULL);
	struct perf_record record;
	enum perf_next next;

	for (uint64_t n = 1; (next = read_ahead_next(ahead, &record, err)) == PERF_NEXT_RECORD;
	     n++) {
		if (UNLIKELY(d->events.list.count != d->info->events.count ||
			     d->streams.of_id_index.count != d->info->ids.count))
			catch_up(d);
		if (LIKELY(!d->events.has_deferred_chains)) {
			decode_record(d, &record);
		} else {
			deferred_put(&d->deferred, d->info, &record);
			decode_deferred(d, false);
		}
		if (UNLIKELY(n % RECORDS_BETWEEN_REPORTS == 0))
			report_progress(ahead, options);
		if (UNLIKELY(n % RECORDS_BETWEEN_CHECKS == 0) && !can_go_on(d, ahead, options, err))
			break;
	}
	report_progress(ahead, options);
	read_ahead_free(ahead);
	if (next != PERF_NEXT_END)
		return false;
	catch_up(d);
	decode_deferred(d, true);
	decode_waiting_samples(d);
	return true;
}

static void append_profile(void *decoder)
{
	const struct decoder *d = decoder;

	frames_append(&d->frames, &d->stacks, d->loader);
	profile_append_entries(&d->profile, d->loader);
}

static void append_stacks(void *decoder)
{
	const struct decoder *d = decoder;

	call_tree_append(&d->call_tree, d->loader);
}

static void append_closing_rows(struct decoder *d)
{
	counters_close_round(&d->counters, NULL);
	throttles_finish(&d->throttles);
	off_cpu_finish(&d->off_cpu);
	dsos_settle(&d->dsos);
	stacks_free_indexes(&d->stacks);
	profile_free_indexes(&d->profile);

	frames_resolve(&d->frames, &d->stacks, &d->dsos);
	dsos_check_times(&d->dsos, MAX(d->sample_span.last, d->record_span.last));
	/* A worker has the loader while this thread works out the next rows. */
	workers_submit(d->workers, append_profile, d);
	call_tree_build(&d->call_tree, &d->stacks, &d->frames);
	workers_finish(d->workers);
	workers_submit(d->workers, append_stacks, d);
	profile_sum(&d->profile, &d->call_tree);
	workers_finish(d->workers);
	profile_append_totals(&d->profile, d->loader);
}

static void store_small_tables(struct decoder *d)
{
	events_store(&d->events, d->loader);
	tasks_store(&d->tasks, d->loader);
	dsos_store(&d->dsos, d->loader);
	frames_store_names(&d->frames, d->loader);
	details_store(&d->details);
	streams_store(&d->streams, d->loader);
	readings_store(&d->readings);
	counters_store(&d->counters);
	throttles_store(&d->throttles);
	losses_store(&d->losses);
}

bool decode_recording(struct perf_reader *reader, struct diags *diags,
		      const struct decode_options *options, struct db_loader *loader,
		      struct error *err)
{
	AUTO(free_parts)
	struct decoder d = { .info = perf_reader_info(reader),
			     .loader = loader,
			     .workers = workers_new(options->threads) };

	if (options->threads)
		db_loader_use_workers(loader, d.workers);
	connect_parts(&d, options->symbols);
	if (!decode_records(&d, reader, options, err))
		return false;
	append_closing_rows(&d);
	if (!db_loader_end_bulk(loader, err))
		return false;
	store_small_tables(&d);
	diags_move(diags, &d.diags);
	recording_store(&d, reader, diags, options);
	return db_loader_is_sound(loader, err);
}
