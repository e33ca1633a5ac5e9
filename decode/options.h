/* What a conversion is asked for, whatever it reads. */
#pragma once

#include <stddef.h>
#include <stdint.h>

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
