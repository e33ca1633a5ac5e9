/* After the last fact: names, rollups, the small tables and the rows about the whole recording. */
#include "base/version.h"
#include "decode/model/parts.h"

static void append_profile(void *context)
{
	const struct model *model = context;

	frames_append(&model->frames, &model->stacks, model->loader);
	profile_append_entries(&model->profile, model->loader);
}

static void append_stacks(void *context)
{
	const struct model *model = context;

	call_tree_append(&model->call_tree, model->loader);
}

static void append_closing_rows(struct model *model)
{
	model_end_batch(model);
	counts_end_round(&model->counts, 0, false);
	throttles_finish(&model->throttles);
	if (!model->has_coverage)
		model_end_scheduling(model, &(const struct watch){ 0 });
	spans_finish(&model->spans);
	dsos_settle(&model->dsos);
	chain_repair_free(&model->chain_repair);
	stacks_free_indexes(&model->stacks);
	profile_free_indexes(&model->profile);

	frames_resolve(&model->frames, &model->stacks, &model->dsos);
	dsos_check_times(&model->dsos, MAX(model->sample_span.last, model->other_span.last));
	/* A worker has the loader while this thread works out the next rows. */
	workers_submit(model->workers, append_profile, model);
	call_tree_build(&model->call_tree, &model->stacks, &model->frames, &model->dsos);
	workers_finish(model->workers);
	workers_submit(model->workers, append_stacks, model);
	profile_sum(&model->profile, &model->call_tree, model->tasks.tasks.count);
	workers_finish(model->workers);
	profile_append_totals(&model->profile, model->loader);
}

static void store_small_tables(struct model *model)
{
	events_store(&model->events, model->loader);
	tasks_store(&model->tasks, model->loader);
	dsos_store(&model->dsos, model->loader);
	frames_store_names(&model->frames, model->loader);
	streams_store(&model->streams, model->loader);
	readings_store(&model->readings);
	counts_store(&model->counts);
	throttles_store(&model->throttles);
	losses_store(&model->losses);
	span_names_store(&model->spans.names, model->loader);
}

static void store_recording(const struct model *model, const struct recording *recording)
{
	const struct time_span span =
		model->sample_span.first ? model->sample_span : model->other_span;

	db_insert(
		model->loader, _recording, .id = DB_INT(RECORDING_ID),
		.uid = DB_TEXT(recording->uid), .path = DB_BYTES(model->options->path),
		.host = DB_BYTES(recording->host), .kernel = DB_BYTES(recording->kernel),
		.arch = DB_BYTES(recording->arch), .command = DB_BYTES(recording->command),
		.clock = DB_BYTES(recording->clock),
		.wall_offset_ns = DB_INT_IF(recording->has_wall_offset, recording->wall_offset_ns),
		.first_ts = DB_TIME(span.first), .last_ts = DB_TIME(span.last),
		.is_complete = DB_INT(recording->is_complete), .converter = DB_TEXT(PCONV_VERSION),
		.sample_lo = DB_INT(1), .sample_hi = DB_INT(model->samples));
}

static void store_metadata(struct db_loader *loader, const char *prefix, const struct label *pairs,
			   size_t count)
{
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *key = xasprintf("%s%s", prefix, pairs[i].key);

		db_insert(loader, _metadata, .recording_id = DB_INT(RECORDING_ID),
			  .key = DB_BYTES(key), .value = DB_BYTES(pairs[i].value));
	}
}

static void store_diagnostics(struct db_loader *loader, const struct diags *diags)
{
	vec_each(entry, &diags->entries)
		db_insert(loader, _diagnostic, .recording_id = DB_INT(RECORDING_ID),
			  .code = DB_TEXT(entry->kind->code),
			  .severity = DB_TEXT(severity_name(entry->kind->severity)),
			  .count = DB_INT(entry->count),
			  .first_offset = DB_INT_IF(entry->first_offset != DIAG_NO_OFFSET,
						    entry->first_offset),
			  .message = DB_BYTES(entry->message));
}

bool model_finish(struct model *model, const struct recording *recording, struct diags *diags,
		  struct error *err)
{
	struct db_loader *loader = model->loader;

	append_closing_rows(model);
	if (!states_append(&model->waits, &model->coverage, &model->stacks, &model->frames, err) ||
	    !db_loader_end_bulk(loader, err))
		return false;
	store_small_tables(model);
	store_recording(model, recording);
	store_metadata(loader, "", recording->metadata, recording->metadata_count);
	store_metadata(loader, "label.", model->options->labels, model->options->label_count);
	/* Last of all, so that none is missed. */
	diags_move(diags, &model->diags);
	store_diagnostics(loader, diags);
	return db_loader_is_sound(loader, err);
}
