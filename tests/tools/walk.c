/* walk INPUT: reads and parses every sample, and prints how many. The benchmark's floor. */
#include "formats/perf/read/records.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	struct diags diags = { 0 };
	struct error error = { "usage: walk INPUT" };
	struct perf_reader *reader = argc == 2 ? perf_reader_open(argv[1], &diags, &error) : NULL;
	struct perf_record record;
	struct perf_sample sample;
	enum perf_next next = PERF_NEXT_ERROR;
	uint64_t samples = 0;

	while (reader && (next = perf_reader_next(reader, &record, &error)) == PERF_NEXT_RECORD)
		samples += record.type == RECORD_SAMPLE && record.event != PERF_NO_INDEX &&
			   perf_parse_sample(perf_reader_info(reader), &record, &sample);
	if (next == PERF_NEXT_ERROR)
		errx(EXIT_FAILURE, "%s", error.message);
	printf("%" PRIu64 "\n", samples);
	perf_reader_close(reader);
	diags_free(&diags);
	return EXIT_SUCCESS;
}
