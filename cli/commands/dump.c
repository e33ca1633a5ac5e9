#include "formats/perf/dump/dump.h"
#include "cli/command.h"
#include "cli/output/message.h"

static const struct diag_kind undecoded = { "undecoded_record", SEVERITY_WARNING };

enum {
	MOST_HELD_BYTES = MIB(16),
};

struct dump {
	const struct perf_info *info;
	struct dump_progress progress;
	struct text lines;
	bool has_begun;
};

static void put(struct text *text)
{
	fwrite(text_chars(text), 1, text->length, stdout);
	text_clear(text);
}

/* Prints the waiting lines, after whatever is newly known about the recording. */
static void flush(struct dump *dump)
{
	AUTO(text_free) struct text description = { 0 };

	dump_info(&description, dump->info, &dump->progress);
	put(&description);
	put(&dump->lines);
	dump->has_begun = true;
}

static bool print_records(struct perf_reader *reader, struct diags *diags, struct error *err)
{
	struct dump dump = { .info = perf_reader_info(reader) };
	struct perf_record record;
	enum perf_next next;

	while ((next = perf_reader_next(reader, &record, err)) == PERF_NEXT_RECORD &&
	       !ferror(stdout)) {
		if (!dump_record(&dump.lines, dump.info, &record))
			diag_note(diags, &undecoded, record.offset,
				  "a record could not be decoded, and is shown as bytes");
		/* Until its first sample, a recording may still be describing itself. */
		if (dump.has_begun || record.type == RECORD_SAMPLE ||
		    dump.lines.length > MOST_HELD_BYTES)
			flush(&dump);
	}
	if (next == PERF_NEXT_END)
		dump_summary(&dump.lines, reader);
	flush(&dump);
	text_free(&dump.lines);
	return next != PERF_NEXT_ERROR;
}

static int run(const struct args *args)
{
	const char *path = args->operands.items[0];
	AUTO(diags_free) struct diags diags = { 0 };
	struct error err;
	struct perf_reader *reader = perf_reader_open(path, &diags, &err);
	const bool is_done = reader && print_records(reader, &diags, &err);

	perf_reader_close(reader);
	fflush(stdout);
	if (!is_done)
		return say_failure(&err);
	vec_each(entry, &diags.entries)
		if (entry->kind->severity >= SEVERITY_WARNING)
			say_warning("%s: %s [%s]", strcmp(path, "-") == 0 ? "standard input" : path,
				    entry->message, entry->kind->code);
	return EXIT_DONE;
}

const struct command dump_command = {
	.name = "dump",
	.topic = TOPIC_ASK,
	.summary = "print every record of a recording as text",
	.operands = "INPUT",
	.description =
		"Prints the events and the header, then each record in file order, one a line,\n"
		"with all its fields. The text depends on the recording alone, so it suits\n"
		"grep and diff. No database is made and no binary is opened.\n",
	.examples = "pconv dump perf.data | grep THROTTLE\n"
		    "perf record -o - true | pconv dump -\n",
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
