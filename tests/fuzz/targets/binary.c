/* An ELF file that a recording names: its names, lines and calls. It is also tried as a package. */
#include "tests/fuzz/fuzz.h"

#include "decode/symbols/dwarf/dwarf_package.h"
#include "decode/symbols/symbols.h"
#include "decode/unwind/frame_use.h"
#include "formats/perf/info.h"

enum {
	QUERY_COUNT = 256,
	QUERY_STRIDE = 20,
	CODE_SIZE = 1024,
	LEAF_COUNT = 6,
};

/* Without an .eh_frame section libdw reads the whole file, and libelf then forgets a buffer. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): LeakSanitizer asks for this name */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:libelf.so";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

static void follow_calls(struct object *object)
{
	struct code_files *files = frame_use_new();
	struct code_place leaves[LEAF_COUNT];
	size_t count = 0;

	for (uint64_t offset = 0; offset < CODE_SIZE && count < LEAF_COUNT; offset += 16) {
		leaves[count] = (struct code_place){ object, .offset = offset };
		count += frame_use_at(files, leaves[count]) == FRAME_OMITTED;
	}
	for (uint64_t offset = 1; offset < CODE_SIZE; offset++) {
		const struct code_place next = { object, offset, true };

		if (frame_use_at(files, next) != FRAME_UNKNOWN)
			for (size_t i = 0; i < count; i++)
				frame_use_hidden_caller(files, leaves[i], next);
	}
	frame_use_free(files);
}

static void open_as_package(void)
{
	AUTO_FREE char *path = xasprintf("%s/binary", fuzz_directory());
	struct dwarf_package *package = dwarf_package_open(path);

	for (uint64_t id = 0; package && id < 4; id++)
		fuzz_touch(dwarf_package_unit(package, id));
	dwarf_package_close(package);
}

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
	follow_calls(object);
	open_as_package();
	symbolizer_free(symbolizer);
	workers_free(workers);
	return 0;
}
