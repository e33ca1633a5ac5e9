/* One recording, from a reader into a loader. */
#pragma once

#include "decode/symbols/symbols.h"
#include "formats/db/loader.h"
#include "formats/perf/read/reader.h"

struct label {
	const char *key, *value;
};

struct decode_options {
	const char *path;		      /* for the recording's row */
	const struct symbol_options *symbols; /* NULL: open no binary */
	const struct label *labels;	      /* with distinct keys */
	size_t label_count;
	unsigned threads; /* besides the caller's */
	/* Called now and then with bytes read, and in all (0 if unknown). May be NULL. */
	void (*on_progress)(void *context, uint64_t done, uint64_t total);
	void *progress_context;
};

/* `diags` are the reader's. Leaves the loader past its bulk, ready to finish. */
bool decode_recording(struct perf_reader *reader, struct diags *diags,
		      const struct decode_options *options, struct db_loader *loader,
		      struct error *err);
