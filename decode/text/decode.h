/* One text, from its lines through the model into a loader. */
#pragma once

#include "decode/options.h"
#include "formats/db/loader.h"
#include "formats/perf/read/reader.h"

/* For a reader that found text. Otherwise as decode_recording(). */
bool decode_text(struct perf_reader *reader, struct diags *diags,
		 const struct decode_options *options, struct db_loader *loader, struct error *err);
