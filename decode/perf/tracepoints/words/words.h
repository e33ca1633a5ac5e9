/* The words that a tracepoint's print format has for its enums and flags: `sample.words`. */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "base/vec.h"
#include "decode/perf/tracepoints/fields.h"
#include "formats/db/loader.h"

/* `format` is the text of tracefs's format file. NULL if it has no words. */
struct wording *wording_parse(const char *format, size_t size);
void wording_free(struct wording *wording);

/* Each distinct JSON object once. Ids are 1-based, and are those of the rows. */
struct words {
	VEC(const char *) list;
	struct table by_text;
	struct table by_values; /* to 1 + an id, which is 0 for no words */
	struct arena text;
};

/* For a tracepoint that has a wording. 0 if these values have no words. */
uint32_t words_intern(struct words *words, const struct tracepoint *tracepoint, const uint8_t *raw,
		      size_t size);
void words_store(const struct words *words, struct db_loader *loader);
void words_free(struct words *words);
