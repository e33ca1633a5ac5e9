/* Containers, headers and records, read as `pconv dump` reads them. */
#include "tests/fuzz/fuzz.h"

#include "base/alloc.h"
#include "formats/perf/dump/dump.h"

#include <string.h>

/* Whatever the recording holds, each line is one line and is safe on a terminal. */
static void take_lines(struct text *lines)
{
	for (size_t i = 0; i < lines->length; i++)
		REQUIRE((uint8_t)lines->chars[i] >= ' ' || lines->chars[i] == '\n');
	text_clear(lines);
}

static void read_records(struct perf_reader *reader, const struct diags *diags)
{
	const struct perf_info *info = perf_reader_info(reader);
	AUTO(text_free) struct text lines = { 0 };
	struct dump_progress progress = { 0 };
	struct perf_record record;
	struct error err;
	enum perf_next next;

	while ((next = perf_reader_next(reader, &record, &err)) == PERF_NEXT_RECORD) {
		/* In the reader's buffer, a read past the record's end would go unseen. */
		AUTO_FREE uint8_t *body = xmemdup(record.body, record.size);

		record.body = body;
		dump_record(&lines, info, &record);
		REQUIRE(strchr(lines.chars, '\n') == lines.chars + lines.length - 1);
		dump_info(&lines, info, &progress);
		take_lines(&lines);
	}
	dump_info(&lines, info, &progress);
	if (next == PERF_NEXT_END) {
		dump_summary(&lines, reader);
		REQUIRE(perf_reader_is_complete(reader) || diags->entries.count);
	}
	take_lines(&lines);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *path = fuzz_file("perf.data", bytes, size);
	AUTO(diags_free) struct diags diags = { 0 };
	struct error err;
	struct perf_reader *reader = perf_reader_open(path, &diags, &err);

	if (reader)
		read_records(reader, &diags);
	else
		REQUIRE(strstr(err.message, path));
	perf_reader_close(reader);
	return 0;
}
