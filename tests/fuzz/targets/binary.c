/* An ELF file that a recording names: its symbols, stubs, inlined frames and lines. */
#include "tests/fuzz/fuzz.h"

#include "decode/symbols/symbols.h"
#include "formats/perf/info.h"

enum {
	QUERY_COUNT = 256,
	QUERY_STRIDE = 20,
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const struct perf_info info = { 0 };
	const struct symbol_options options = { .symfs = fuzz_directory(),
						.build_id_cache = fuzz_directory() };
	const struct object_spec spec = { OBJECT_FILE, "/binary", "binary", .pid = -1 };
	AUTO(diags_free) struct diags diags = { 0 };
	struct symbol_query queries[QUERY_COUNT];

	fuzz_file("binary", bytes, size);

	struct workers *workers = workers_new(0);
	struct symbolizer *symbolizer = symbolizer_new(&options, &info, workers, &diags);
	struct object *object = symbolizer_add(symbolizer, &spec);

	for (size_t i = 0; i < QUERY_COUNT; i++)
		queries[i] = (struct symbol_query){ object, .offset = i * QUERY_STRIDE };
	symbolizer_resolve(symbolizer, queries, QUERY_COUNT);
	for (size_t i = 0; i < QUERY_COUNT; i++) {
		for (size_t depth = 0; depth < queries[i].frame_count; depth++) {
			fuzz_touch(queries[i].frames[depth].function);
			fuzz_touch(queries[i].frames[depth].linkage_name);
			fuzz_touch(queries[i].frames[depth].file);
		}
	}
	fuzz_touch(object_report(object).reason);
	symbolizer_free(symbolizer);
	workers_free(workers);
	return 0;
}
