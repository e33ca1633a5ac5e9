/* Samples of tracepoints and probes, as the halves of spans. */
#pragma once

#include "decode/perf/decoder.h"

/* A uprobe cannot be inherited, so it watches whole CPUs, and hits other programs too. */
bool is_stray_probe(struct decoder *decoder, const struct perf_record *record,
		    const struct perf_origin *origin);
/* For the sample that the model was given last. */
void decode_span_sample(struct decoder *decoder, const struct event_state *event,
			const struct perf_sample *fields, const struct sample *sample);
