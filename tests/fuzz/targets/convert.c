/* A whole conversion with its checks. What the reader accepts must give a sound database. */
#include "tests/fuzz/fuzz.h"

#include "analyze/checks/check.h"
#include "analyze/summary/summary.h"
#include "decode/perf/decode.h"
#include "formats/db/statement.h"
#include "tests/fuzz/kept_database.h"

static void require_no_rows(sqlite3 *db, const char *sql)
{
	AUTO_FINALIZE sqlite3_stmt *query = NULL;

	REQUIRE(sqlite3_prepare_v2(db, sql, -1, &query, NULL) == SQLITE_OK);

	const int status = sqlite3_step(query);

	if (status != SQLITE_DONE)
		fuzz_fail("%s: %s", sql,
			  status == SQLITE_ROW ? (const char *)sqlite3_column_text(query, 0)
					       : sqlite3_errmsg(db));
}

static void require_sound(sqlite3 *db)
{
	require_no_rows(db, "SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'");
	require_no_rows(db, "SELECT \"table\" || ' to ' || parent FROM pragma_foreign_key_check");
}

/* The reader may refuse a recording. The loader and the checks may not. */
static void convert(struct perf_reader *reader, struct diags *diags)
{
	const struct decode_options options = { .path = "perf.data" };
	AUTO(summary_free) struct summary summary = { 0 };
	struct db_loader *loader = fuzz_loader_open();
	sqlite3 *db = db_loader_connection(loader);
	struct error err;
	const bool is_decoded = decode_recording(reader, diags, &options, loader, &err);

	if (!db_loader_is_sound(loader, &err))
		fuzz_fail("%s", err.message);
	if (is_decoded &&
	    !(db_derive_facts(db, &err) && db_renew_findings(db, checks_for_database(), &err) &&
	      summary_read(&summary, db, &err) && db_loader_finish(loader, &err)))
		fuzz_fail("%s", err.message);
	if (is_decoded)
		require_sound(db);
	db_loader_close(loader);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO(diags_free) struct diags diags = { 0 };
	struct error err;
	struct perf_reader *reader =
		perf_reader_open(fuzz_file("perf.data", bytes, size), &diags, &err);

	if (reader)
		convert(reader, &diags);
	perf_reader_close(reader);
	return 0;
}
