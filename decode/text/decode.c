#include "decode/text/decode.h"

#include "decode/text/importer.h"
#include "formats/text/kind.h"
#include "formats/text/words.h"

#include <inttypes.h>

enum {
	LINES_BETWEEN_CHECKS = 256,
	MOST_EVENTS = 16384,
};

static const struct diag_kind line_skipped = { "text_line_skipped", SEVERITY_WARNING };

static ssize_t read_text(void *reader, char *bytes, size_t size, struct error *err)
{
	return perf_reader_read_text(reader, bytes, size, err);
}

/* Those of `perf stat -o` and `perf script --header`. */
static void read_comment(struct importer *importer, char *line)
{
	struct recording *recording = &importer->recording;
	const struct {
		const char *start, **fact;
	} facts[] = {
		{ "# hostname : ", &recording->host },
		{ "# os release : ", &recording->kernel },
		{ "# arch : ", &recording->arch },
		{ "# cmdline : ", &recording->command },
	};

	importer->has_met_start |= starts_with(line, "# started on ");
	for (size_t i = 0; i < COUNT_OF(facts); i++)
		if (!*facts[i].fact && starts_with(line, facts[i].start))
			*facts[i].fact = arena_strdup(&importer->arena,
						      unescape(line + strlen(facts[i].start)));
}

static bool can_go_on(const struct importer *importer)
{
	const struct decode_options *options = importer->options;
	uint64_t done, total;

	perf_reader_progress(importer->reader, &done, &total);
	if (options->on_progress)
		options->on_progress(options->progress_context, done, total);
	return model_can_go_on(importer->model, importer->footprint, done, importer->err);
}

char *importer_next_line(struct importer *importer, bool wants_blanks)
{
	struct lines *lines = &importer->lines;
	char *line;

	importer->has_met_start = false;
	while (!lines->has_failed && (line = lines_next(lines, importer->err))) {
		if (lines->number % LINES_BETWEEN_CHECKS == 0 && !can_go_on(importer)) {
			lines->has_failed = true;
		} else if (!text_is_comment(line) || (wants_blanks && !*line)) {
			importer->line.number = lines->number;
			importer->line.offset = lines->offset;
			strncpy(importer->line.excerpt, skip_blanks(line),
				sizeof(importer->line.excerpt) - 1);
			return line;
		} else {
			read_comment(importer, line);
		}
	}
	return NULL;
}

void importer_skip_line(struct importer *importer, const struct line_origin *line)
{
	diag_note(model_diags(importer->model), &line_skipped, line->offset,
		  "skipped line %" PRIu64 ", which does not fit the rest of the text: %s",
		  line->number, line->excerpt);
}

void importer_refuse(struct importer *importer, const char *problem)
{
	error_set(importer->err, "line %" PRIu64 " (%s): %s", importer->lines.number,
		  importer->line.excerpt, problem);
	importer->lines.has_failed = true;
}

uint32_t importer_add_event(struct importer *importer, const struct event_spec *spec)
{
	const uint32_t event = model_add_event(importer->model);

	model_describe_event(importer->model, event, spec);
	if (++importer->event_count == MOST_EVENTS)
		importer_refuse(importer, "the text names more events than pconv's limit");
	return event;
}

bool importer_finish(struct importer *importer)
{
	const struct label metadata[] = { { "container", "text" },
					  { "text.kind", importer->kind } };
	struct recording *recording = &importer->recording;

	if (importer->lines.has_failed)
		return false;
	if (!importer->event_count)
		return fail(importer->err,
			    "not a perf recording: it is text, and none of its lines "
			    "is a whole sample or count");
	recording->uid = perf_reader_uid(importer->reader);
	recording->is_complete = perf_reader_is_complete(importer->reader);
	recording->metadata = metadata;
	recording->metadata_count = COUNT_OF(metadata);
	const bool is_stored =
		model_finish(importer->model, recording, importer->reader_diags, importer->err);

	recording->metadata = NULL;
	return is_stored;
}

static bool import(struct importer *importer)
{
	static const char *const names[] = {
		[TEXT_STAT] = "stat", [TEXT_SCRIPT] = "script", [TEXT_FOLDED] = "folded"
	};
	AUTO_FREE char *preview = lines_preview(&importer->lines, importer->err);
	struct script_layout layout;
	enum text_kind kind;

	if (!preview || !text_identify(preview, &kind, &layout, importer->err))
		return false;
	importer->kind = names[kind];
	if (kind == TEXT_SCRIPT)
		return import_script(importer, layout);
	return kind == TEXT_STAT ? import_stat(importer) : import_folded(importer);
}

static void importer_free(struct importer *importer)
{
	model_free(importer->model);
	lines_free(&importer->lines);
	arena_free(&importer->arena);
}

bool decode_text(struct perf_reader *reader, struct diags *diags,
		 const struct decode_options *options, struct db_loader *loader, struct error *err)
{
	AUTO(importer_free)
	struct importer importer = { .model = model_open(loader, options),
				     .loader = loader,
				     .err = err,
				     .options = options,
				     .reader = reader,
				     .reader_diags = diags,
				     .lines = { .read = read_text, .context = reader } };

	return (import(&importer) && db_loader_is_sound(loader, err)) ||
	       fail_in(err, "%s", strcmp(options->path, "-") ? options->path : "standard input");
}
