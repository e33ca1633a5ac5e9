/* The rows about the recording as a whole. */
#pragma once

#include "decode/perf/decode.h"
#include "decode/perf/decoder.h"

/* Last of all, so that no diagnostic is missed. */
void recording_store(const struct decoder *decoder, const struct perf_reader *reader,
		     const struct diags *diags, const struct decode_options *options);
