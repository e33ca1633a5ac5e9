/* A recording as stable text: one line for each event, metadata key and record. */
#pragma once

#include "base/text.h"
#include "formats/perf/read/records.h"

/* How much of an info was written out. A zeroed one is none of it. */
struct dump_progress {
	size_t events, ids, metadata, build_ids;
};

/* Adds the lines for whatever the info has gained. */
void dump_info(struct text *out, const struct perf_info *info, struct dump_progress *progress);
/* Adds one line. False, and the line shows the bytes, if the record is malformed. */
bool dump_record(struct text *out, const struct perf_info *info, const struct perf_record *record);
/* The last lines. Call it after PERF_NEXT_END. */
void dump_summary(struct text *out, const struct perf_reader *reader);
