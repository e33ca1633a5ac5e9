/*
 * The decoder alone. Its rows go to the loader below instead of to SQLite, which makes it far
 * quicker than the convert target, whose run starts from the inputs that this one finds.
 */
#include "tests/fuzz/fuzz.h"

#include "decode/perf/decode.h"
#include "formats/db/tables.h"

#include <string.h>

struct db_loader {
	uint64_t last_ids[BULK_TABLE_COUNT], last_payload_id;
	bool is_past_bulk;
};

void db_append_blob(struct db_loader *loader, unsigned table, uint64_t id, const void *bytes,
		    size_t size)
{
	REQUIRE(!loader->is_past_bulk && id > loader->last_ids[table] && id <= INT64_MAX);
	loader->last_ids[table] = id;
	free(xmemdup(bytes, size));
}

void db_append_row(struct db_loader *loader, unsigned table, uint64_t id, const struct db_row *row)
{
	db_append_blob(loader, table, id, row->values, row->count * sizeof(*row->values));
}

void db_append_payload(struct db_loader *loader, uint64_t sample_id, const char *json,
		       size_t length)
{
	REQUIRE(sample_id > loader->last_payload_id && !memchr(json, 0, length));
	loader->last_payload_id = sample_id;
}

void db_loader_use_workers(struct db_loader *loader, struct workers *workers)
{
	(void)loader, (void)workers;
}

bool db_loader_is_sound(const struct db_loader *loader, struct error *err)
{
	(void)loader, (void)err;
	return true;
}

bool db_loader_end_bulk(struct db_loader *loader, struct error *err)
{
	loader->is_past_bulk = true;
	return db_loader_is_sound(loader, err);
}

void db_insert_values(struct db_loader *loader, const char *table, const struct db_value *values,
		      size_t count)
{
	REQUIRE(loader->is_past_bulk && table);
	for (size_t i = 0; i < count; i++)
		if (values[i].type == DB_TYPE_BYTES || values[i].type == DB_TYPE_TEXT)
			fuzz_touch(values[i].text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const struct decode_options options = { .path = fuzz_file("perf.data", bytes, size) };
	AUTO(diags_free) struct diags diags = { 0 };
	struct db_loader loader = { 0 };
	struct error err;
	struct perf_reader *reader = perf_reader_open(options.path, &diags, &err);

	if (reader)
		decode_recording(reader, &diags, &options, &loader, &err);
	perf_reader_close(reader);
	return 0;
}
