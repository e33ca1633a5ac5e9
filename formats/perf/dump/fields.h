/* The " key=value" forms that a dump is made of. */
#pragma once

#include "base/text.h"
#include "formats/perf/layout.h"

void dump_unsigned(struct text *out, const char *key, uint64_t value);
void dump_signed(struct text *out, const char *key, int64_t value);
void dump_hex(struct text *out, const char *key, uint64_t value);
/* Quoted and escaped; up to `limit` bytes or a NUL. Nothing for NULL. */
void dump_chars(struct text *out, const char *key, const char *chars, size_t limit);
void dump_string(struct text *out, const char *key, const char *string);
void dump_bytes(struct text *out, const char *key, const uint8_t *bytes, size_t size);
void dump_words(struct text *out, const char *key, const struct perf_words *words);
void dump_origin(struct text *out, const char *prefix, const struct perf_origin *origin);
void dump_read(struct text *out, const struct perf_read *read);
/* Starts a list's next item: a comma, unless it is the first. */
void dump_separator(struct text *out);

bool dump_sample(struct text *out, const struct perf_info *info, const struct perf_record *record);
