/* Intel's driver opens some events only in a group with another, which these functions supply. */
#pragma once

#include "record/events/event_list.h"

/* Has `slots` lead every top-down metric. Those given singly all share one group. */
void companions_add_slots(struct event_list *list, const struct event_sources *sources);
/* Puts mem-loads-aux before each load-latency event, which needs it to give data sources. */
void companions_add_load_helpers(struct event_list *list, const struct event_sources *sources);
