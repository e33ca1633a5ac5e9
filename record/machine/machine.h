/* What a recording's header says about this machine. */
#pragma once

#include "formats/perf/write/features.h"

#include <time.h>

/* The description's strings are put in `arena`. */
void machine_describe(struct perf_description *description, clockid_t clock, struct arena *arena);
