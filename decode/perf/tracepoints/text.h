/* libtraceevent trusts its input, so it is given only text that was checked and written here. */
#pragma once

#include "base/text.h"
#include "formats/perf/read/tracing_data.h"

/*
 * Writes a format with the same own fields, in the plainest syntax, and no name, common fields or
 * print format. False if a field is malformed or there are too many.
 */
bool tracepoint_text_restate(const struct tracing_format *format, struct text *out);
