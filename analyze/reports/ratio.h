#pragma once

#include "analyze/select/selection.h"

extern const char ratio_sql[];

/* Two members of one group, in each recording that has such a pair. */
struct event_ratio {
	const struct known_event *numerator, *denominator; /* the first pair */
	int64_t intervals, left_out;			   /* in the whole of the recordings */
};

/*
 * `words` is EVENT/EVENT. The denominators become the selection's chosen events, and the
 * numerators a parameter of ratio_sql.
 */
bool event_ratio_find(struct event_ratio *ratio, struct selection *selection, const char *words,
		      struct error *err);
