/*
 * Reads, unpacks and sorts records on a worker while the caller decodes. When the workers are
 * busy the caller reads for itself, so no thread waits on a queue. The records, and what the info
 * holds when each is given, are the same either way.
 */
#pragma once

#include "base/workers.h"
#include "formats/perf/read/reader.h"

struct read_ahead;

/* Until it is freed, nothing else may use the reader or its diagnostics. `workers` may be NULL. */
struct read_ahead *read_ahead_new(struct perf_reader *reader, struct workers *workers);
void read_ahead_free(struct read_ahead *ahead);

/* As order_next(), but never paused. */
enum perf_next read_ahead_next(struct read_ahead *ahead, struct perf_record *record,
			       struct error *err);
/* As perf_reader_progress(). */
void read_ahead_progress(const struct read_ahead *ahead, uint64_t *done, uint64_t *total);
