/* An Arm SPE trace: its packets, and the data source of each record on each kind of core. */
#include "tests/fuzz/fuzz.h"

#include "formats/perf/read/spe.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static const uint64_t cores[] = { 0, 0x413fd0c1, 0xc00fac30 };
	struct cursor trace = cursor_over(bytes, size, false);
	struct spe_record record;

	for (enum spe_next next; (next = spe_next(&trace, &record)) != SPE_END; size = trace.left) {
		const bool is_access =
			record.operation == SPE_LOAD || record.operation == SPE_STORE;

		REQUIRE(trace.left < size);
		REQUIRE(next == SPE_DAMAGED || record.has_ip);
		for (size_t i = 0; i < COUNT_OF(cores); i++)
			REQUIRE((spe_data_source(&record, cores[i]) != 0) == is_access);
	}
	REQUIRE(!trace.left);
	return 0;
}
