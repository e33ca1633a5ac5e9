/* Samples from an Arm SPE trace: one for each of its records. */
#pragma once

#include "formats/perf/read/reader.h"

struct decoder;

/* An SPE record names at most a thread's id, so the other records must tell the rest. */
struct spe_tasks {
	struct table pid_of_tid, tid_on_cpu; /* each value plus 1 */
	struct table stream_of_ring;
};

/* Takes every record but a sample, before the sideband does. */
void spe_decode_record(struct decoder *decoder, const struct perf_record *record);
void spe_tasks_free(struct spe_tasks *tasks);
