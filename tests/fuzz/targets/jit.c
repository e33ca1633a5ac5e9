/* A jitdump or a perf-PID.map. The index of its code must agree with a plain search. */
#include "tests/fuzz/fuzz.h"

#include "decode/symbols/demangle.h"
#include "decode/symbols/jit/jit_parse.h"

enum {
	MOST_PROBED_PIECES = 32,
};

static uint32_t find_slowly(const struct jit_code *code, uint64_t address, uint64_t time)
{
	for (size_t i = code->pieces.count; i > 0; i--) {
		const struct jit_piece *piece = &code->pieces.items[i - 1];

		if (piece->start <= address && address <= piece->last && piece->time <= time)
			return (uint32_t)i;
	}
	return 0;
}

static void probe(struct jit_code *code, uint64_t address, uint64_t time)
{
	const uint32_t found = jit_code_find(code, address, time);

	REQUIRE(found == find_slowly(code, address, time));

	const struct jit_line *line =
		found ? jit_piece_line(&code->pieces.items[found - 1], address) : NULL;

	if (line)
		fuzz_touch(line->file);
}

static void search(struct jit_code *code)
{
	jit_code_index(code);
	for (size_t i = 0; i < MIN(code->pieces.count, MOST_PROBED_PIECES); i++) {
		const struct jit_piece *piece = &code->pieces.items[i];
		struct symbol_frame frame = { 0 };

		probe(code, piece->start, piece->time);
		probe(code, piece->start, piece->time - 1);
		probe(code, piece->last, JIT_LATEST);
		probe(code, piece->last + 1, JIT_LATEST);
		if (piece->name)
			frame_set_name(&frame, piece->name, &code->arena);
		fuzz_touch(frame.function);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO(jit_code_free) struct jit_code code = { 0 };
	struct jit_damage damage = { 0 };
	bool counts_cycles;

	jit_dump_parse(bytes, size, &code, &counts_cycles, &damage);
	if (damage.count && damage.first_at == 0)
		jit_map_parse(bytes, size, &code, &damage);
	search(&code);
	return 0;
}
