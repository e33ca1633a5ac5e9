/* One perf.data, from a reader through the model into a loader. */
#pragma once

#include "decode/options.h"
#include "decode/symbols/symbols.h"
#include "formats/db/loader.h"
#include "formats/perf/read/reader.h"

/* `diags` are the reader's. Leaves the loader past its bulk, ready to finish. */
bool decode_recording(struct perf_reader *reader, struct diags *diags,
		      const struct decode_options *options, struct db_loader *loader,
		      struct error *err);
