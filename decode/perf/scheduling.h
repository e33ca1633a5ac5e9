/* The records and samples that tell when a thread left the CPU. */
#pragma once

#include "decode/perf/decoder.h"

void decode_switch(struct decoder *decoder, struct moment moment, uint16_t misc,
		   const struct perf_switch *change);
/* The sample just added, of an event whose role is not EVENT_PLAIN. */
void decode_scheduling_sample(struct decoder *decoder, const struct event_state *event,
			      const struct perf_sample *fields, const struct sample *sample);
/* perf's BPF off-CPU samples of 6.16 keep their real fields in RAW. False if it is malformed. */
bool unpack_bpf_off_cpu(struct decoder *decoder, struct perf_sample *sample);
