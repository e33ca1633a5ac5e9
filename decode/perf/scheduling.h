/* The records and samples that tell when a thread left the CPU. */
#pragma once

#include "decode/perf/decoder.h"

void decode_switch(struct decoder *decoder, struct moment moment, uint16_t misc,
		   const struct perf_switch *change);
/* The sample just added, of an event whose role is not EVENT_PLAIN. */
void decode_scheduling_sample(struct decoder *decoder, const struct event_state *event,
			      const struct perf_sample *fields, const struct sample *sample);
/* Moves the real fields of a BPF event's sample out of its RAW. False if that is malformed. */
bool unpack_bpf_sample(struct decoder *decoder, const struct event_state *event,
		       struct perf_sample *sample);
