/* The events that this machine has, under names that -e takes. */
#pragma once

#include "record/events/event_list.h"
#include "record/machine/system.h"

/* `kind` is hardware, cache, software, pmu, vendor or tracepoint. `terms` may be NULL. */
typedef void catalog_fn(void *context, const char *name, const char *kind, const char *terms);

void catalog_walk(const struct event_sources *sources, catalog_fn *add, void *context,
		  notice_fn *notice);
