#include "cli/conversion.h"

#include "analyze/checks/check.h"
#include "cli/output/message.h"
#include "cli/output/progress.h"
#include "cli/signals.h"
#include "decode/symbols/archive.h"
#include "decode/text/decode.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/stat.h>

struct batch {
	struct conversion *conversions;
	size_t count;
	const struct settings *settings;
	unsigned helpers_each; /* threads that one conversion may start */
	atomic_size_t next;
	struct progress progress;
};

/* 0 when unknown. */
static int64_t written_at_ns(const char *input)
{
	struct stat status;

	if (strcmp(input, "-") == 0 || stat(input, &status) != 0 ||
	    !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return 0;
	return (int64_t)((uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec);
}

/* 0 when unknown. */
static int64_t created_at_ns(const char *input)
{
	struct statx status;

	if (statx(AT_FDCWD, input, 0, STATX_BTIME, &status) != 0 ||
	    !(status.stx_mask & STATX_BTIME))
		return 0;
	return (int64_t)((uint64_t)status.stx_btime.tv_sec * 1000000000 + status.stx_btime.tv_nsec);
}

void symbol_options_add_input(struct symbol_options *symbols, const char *input,
			      struct arena *arena)
{
	archive_offer_places(input, symbols, arena);
	symbols->recording_ended_by_ns = written_at_ns(input);
	symbols->recording_began_at_ns = created_at_ns(input);
}

static bool load(struct batch *batch, struct conversion *conversion, struct perf_reader *reader,
		 bool is_text, struct db_loader *loader)
{
	const struct settings *settings = batch->settings;
	struct symbol_options symbols = settings->symbols;
	struct progress_part progress = { .whole = &batch->progress };
	const struct decode_options options = {
		.path = conversion->input,
		.symbols = settings->wants_symbols ? &symbols : NULL,
		.labels = settings->labels.items,
		.label_count = settings->labels.count,
		.threads = batch->helpers_each,
		.on_progress = progress_update,
		.progress_context = &progress,
	};
	struct error *err = &conversion->err;
	AUTO(arena_free) struct arena places = { 0 };

	symbols.other_inputs = batch->count - 1;
	symbol_options_add_input(&symbols, conversion->input, &places);
	return (is_text ? decode_text : decode_recording)(reader, &conversion->diags, &options,
							  loader, err) &&
	       db_complete_facts(db_loader_connection(loader), checks_for_database(), err) &&
	       summary_read(&conversion->summary, db_loader_connection(loader), err) &&
	       db_loader_finish(loader, err);
}

static bool convert(struct batch *batch, struct conversion *conversion)
{
	struct error *err = &conversion->err;
	bool is_text = false;
	struct perf_reader *reader =
		perf_reader_open_any(conversion->input, &conversion->diags, &is_text, err);
	struct db_loader *loader = NULL;

	if (!reader)
		return false;
	if (conversion->beside
		    ? staged_file_open(&conversion->file, conversion->beside, conversion->mode, err)
		    : staged_file_open_scratch(&conversion->file, err))
		loader = db_loader_open(&conversion->file, err);
	const bool is_loaded = loader && load(batch, conversion, reader, is_text, loader);

	if (loader)
		db_loader_close(loader);
	perf_reader_close(reader);
	return is_loaded && staged_file_close(&conversion->file, err);
}

static void *work(void *context)
{
	struct batch *batch = context;

	for (size_t i; (i = atomic_fetch_add(&batch->next, 1)) < batch->count;) {
		batch->conversions[i].has_failed = !convert(batch, &batch->conversions[i]);
		if (batch->conversions[i].has_failed)
			atomic_store(&batch->next, batch->count);
	}
	return NULL;
}

bool conversions_run(struct conversion *conversions, size_t count, const struct settings *settings,
		     struct error *err)
{
	const unsigned workers = (unsigned)MAX(MIN(count, settings->jobs), 1);
	struct batch batch = { .conversions = conversions,
			       .count = count,
			       .settings = settings,
			       .helpers_each = settings->jobs / workers - 1 };
	AUTO_FREE pthread_t *threads = xcalloc(workers, sizeof(*threads));
	unsigned started = 0;

	for (size_t i = 0; i < count; i++)
		if (strcmp(conversions[i].input, "-") == 0)
			outlast_the_writer_on_interrupt();
	progress_start(&batch.progress, count);
	while (started + 1 < workers && pthread_create(&threads[started], NULL, work, &batch) == 0)
		started++;
	work(&batch);
	while (started)
		pthread_join(threads[--started], NULL);
	progress_end(&batch.progress);
	for (size_t i = 0; i < count; i++) {
		if (conversions[i].has_failed) {
			*err = conversions[i].err;
			return false;
		}
	}
	return true;
}

void conversion_say_warnings(const struct conversion *conversion)
{
	const char *input = strcmp(conversion->input, "-") ? conversion->input : "standard input";

	vec_each(entry, &conversion->diags.entries) {
		if (entry->kind->severity < SEVERITY_WARNING)
			continue;
		if (entry->count > 1)
			say_warning("%s: %s (and %" PRIu64 " more like it)", input, entry->message,
				    entry->count - 1);
		else
			say_warning("%s: %s", input, entry->message);
	}
}

void conversion_free(struct conversion *conversion)
{
	staged_file_discard(&conversion->file);
	diags_free(&conversion->diags);
	summary_free(&conversion->summary);
}
