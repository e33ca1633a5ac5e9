/* The tracepoints of perf script's text: their fields, and the spans and waits that they tell of.
 */
#pragma once

#include "base/table.h"
#include "base/text.h"
#include "decode/text/importer.h"

/* A sample whose event had no partner yet. Text names an event only with its first sample. */
struct unpaired {
	uint64_t id;
	struct sample sample;
	struct text words;
};

/* Set `importer` in a zeroed one. */
struct tracepoints {
	struct importer *importer;
	VEC(struct traced_event) events;
	bool has_new_events;
	VEC(struct unpaired) unpaired; /* the first ones, then each event and thread's last */
	struct table unpaired_index;
	struct text json;
};

/* For every event, in order. `name` is NULL if it is no tracepoint. */
void tracepoints_add_event(struct tracepoints *tracepoints, const char *name, bool is_thinned);
/* For every sample, once it was added. `words` are what followed its event's name. */
void tracepoints_add_sample(struct tracepoints *tracepoints, const struct sample *sample,
			    uint64_t id, int32_t tid, const char *words);
void tracepoints_free(struct tracepoints *tracepoints);
