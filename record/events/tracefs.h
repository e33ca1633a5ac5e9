/* tracefs, where tracepoints have their numbers and the formats of their data. */
#pragma once

#include "base/text.h"
#include "record/events/event_list.h"

/* The path of a tracefs that can be read, or NULL with the cure. */
const char *tracing_root(struct error *err);

/* Appends the TRACING_DATA that describes the tracepoints among `events`, if there are any. */
bool tracing_describe(struct text *out, const struct event_list *events, struct error *err);
