/* What a disassembler printed. Instructions come in order, inside the range, each on one line. */
#include "tests/fuzz/fuzz.h"

#include "decode/symbols/listing/objdump.h"

enum {
	START = 0x1000,
	END = 0x2000,
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO(arena_free) struct arena arena = { 0 };
	instruction_list list = { 0 };
	FILE *output = fmemopen((void *)bytes, size, "r");
	uint64_t lowest = START;

	REQUIRE(output);
	objdump_read(output, START, END, &arena, &list);
	fclose(output);
	vec_each(instruction, &list) {
		REQUIRE(lowest <= instruction->address && instruction->address < END);
		REQUIRE(*instruction->text && !strpbrk(instruction->text, "\t\r\n"));
		lowest = instruction->address + 1;
	}
	vec_free(&list);
	return 0;
}
