/* A recording, converted and then exported. An export may refuse it. The size picks the export. */
#include "tests/fuzz/fuzz.h"

#include "analyze/checks/check.h"
#include "analyze/export/export.h"
#include "analyze/export/timeline/exports.h"
#include "decode/perf/decode.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"

#include <fcntl.h>
#include <sys/stat.h>

static bool export_trace(struct export_job *job, struct error *err)
{
	AUTO(text_free) struct text note = { 0 };

	return export_perfetto(job, &note, err);
}

static bool (*const exporters[])(struct export_job *job, struct error *err) = {
	export_folded, export_pprof, export_page, export_trace, export_firefox,
};

static bool convert(struct perf_reader *reader, struct diags *diags, struct staged_file *file)
{
	const struct decode_options options = { .path = "perf.data" };
	AUTO_FREE char *path = xasprintf("%s/perf.db", fuzz_directory());
	struct error err;

	REQUIRE(staged_file_open(file, path, S_IRUSR | S_IWUSR, &err));
	struct db_loader *loader = db_loader_open(file, &err);

	REQUIRE(loader);
	const bool is_converted =
		decode_recording(reader, diags, &options, loader, &err) &&
		db_complete_facts(db_loader_connection(loader), checks_for_database(), &err) &&
		db_loader_finish(loader, &err);

	db_loader_close(loader);
	return is_converted;
}

static void export(const char *path, size_t choice)
{
	const struct filters filters = { 0 };
	struct error err;
	AUTO_DB_CLOSE sqlite3 *db = db_open(path, &err);
	AUTO(selection_free) struct selection selection = { 0 };
	AUTO_CLOSE const int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct export_job job = { &selection, fd, .output_name = "", .filters_as_typed = "" };

	REQUIRE(db && selection_open(&selection, db, &filters, &err));
	exporters[choice % COUNT_OF(exporters)](&job, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO(diags_free) struct diags diags = { 0 };
	AUTO(staged_file_discard) struct staged_file file = { 0 };
	struct error err;
	struct perf_reader *reader =
		perf_reader_open(fuzz_file("perf.data", bytes, size), &diags, &err);

	if (reader && convert(reader, &diags, &file))
		export(file.temporary_path, size / sizeof(uint64_t));
	perf_reader_close(reader);
	return 0;
}
