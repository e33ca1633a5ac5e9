/* What the header says of when and where the scheduler was watched. */
#pragma once

#include "decode/perf/event_states.h"

/* After the last record. */
void watch_describe(struct event_states *events);
