/* A kallsyms file, plain or compressed: parsed in memory, read whole, and read in part. */
#include "tests/fuzz/fuzz.h"

#include "base/file.h"
#include "base/unpack.h"
#include "decode/symbols/elf/elf_file.h"
#include "decode/symbols/kernel/kallsyms.h"

#include <sys/prctl.h>

enum {
	FILE_READ_ODDS = 32,
};

static void look_up(const struct kallsyms *kallsyms, uint64_t address)
{
	uint64_t same_through, unused;
	const struct symbol *found = symbol_table_find(&kallsyms->table, address, &same_through);

	REQUIRE(same_through >= address);
	REQUIRE(symbol_table_find(&kallsyms->table, same_through, &unused) == found);
	if (found) {
		REQUIRE(found->start <= address && found->module <= kallsyms->modules.count);
		fuzz_touch(found->name);
	}
}

static void search(const struct kallsyms *kallsyms)
{
	vec_each(symbol, &kallsyms->table.symbols) {
		look_up(kallsyms, symbol->start - 1);
		look_up(kallsyms, symbol->start);
		look_up(kallsyms, symbol->start + symbol->size);
	}
	REQUIRE(kallsyms_find_module(kallsyms, "[ext4]") <= kallsyms->modules.count);
}

/* The count of symbols; 0 if it was refused. */
static size_t read_file(const uint8_t *bytes, size_t size)
{
	AUTO_CLOSE const int fd = memory_file(bytes, size);
	AUTO(kallsyms_free) struct kallsyms kallsyms = { 0 };
	struct error err;

	if (!kallsyms_read(&kallsyms, fd, &err))
		return 0;
	search(&kallsyms);
	return kallsyms.table.symbols.count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO(kallsyms_free) struct kallsyms kallsyms = { 0 };
	struct error err;
	const bool is_parsed = kallsyms_parse(&kallsyms, (const char *)bytes, size, &err);

	if (is_parsed)
		search(&kallsyms);
	/* Reading a file sets megabytes aside, which is slow; more so in huge pages. */
	prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL);
	if (size % FILE_READ_ODDS && !is_packed(bytes, size))
		return 0;

	const size_t count = read_file(bytes, size);

	REQUIRE(is_packed(bytes, size) || count == (is_parsed ? kallsyms.table.symbols.count : 0));
	return 0;
}
