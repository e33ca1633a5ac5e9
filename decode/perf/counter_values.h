/* Finds the stream behind each counter value: those of a sample, a READ record or a STAT record. */
#pragma once

#include "decode/perf/decoder.h"

/* False if no value belongs to the sample's group. The values last until the next call. */
bool decode_reading(struct decoder *decoder, const struct perf_record *record,
		    const struct perf_sample *fields, const struct sample *sample,
		    struct reading *out);
void decode_read(struct decoder *decoder, const struct perf_record *record,
		 const struct perf_read_record *read);
void decode_stat(struct decoder *decoder, const struct perf_record *record,
		 const struct perf_stat *stat);
