/* The parsers of text, each on every line, and then the importer that the text calls for. */
#include "tests/fuzz/fuzz.h"

#include "decode/text/decode.h"
#include "formats/text/folded.h"
#include "formats/text/script.h"
#include "formats/text/stat.h"
#include "formats/text/trace.h"
#include "tests/fuzz/kept_database.h"

static void parse_line(const char *line)
{
	AUTO_FREE char *for_stat = xstrdup(line);
	AUTO_FREE char *for_script = xstrdup(line);
	AUTO_FREE char *for_folded = xstrdup(line);
	AUTO(text_free) struct text json = { 0 };
	const struct script_layout layout = { script_has_time(line), true };
	struct script_heading heading;
	struct trace_fields fields;
	struct stat_line count;

	if (stat_parse(for_stat, &count) == STAT_COUNT)
		fuzz_touch(count.event);
	if (script_parse_heading(for_script, layout, &heading) && heading.event) {
		trace_parse(heading.event, heading.rest, &fields);
		trace_add_json(&fields, &json);
	}
	for (char *stack = folded_cut_weight(for_folded) ? for_folded : NULL; stack;)
		fuzz_touch(folded_cut_leaf(&stack).function);
}

static void import(const char *path)
{
	const struct decode_options options = { .path = path };
	AUTO(diags_free) struct diags diags = { 0 };
	struct error err;
	bool is_text = false;
	struct perf_reader *reader = perf_reader_open_any(path, &diags, &is_text, &err);

	if (reader && is_text) {
		struct db_loader *loader = fuzz_loader_open();

		decode_text(reader, &diags, &options, loader, &err);
		db_loader_close(loader);
	}
	perf_reader_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO_FREE char *text = xstrndup(size ? (const char *)bytes : "", size);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		parse_line(line);
	import(fuzz_file("input.txt", bytes, size));
	return 0;
}
