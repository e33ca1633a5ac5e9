/*
 * A process in a pid namespace names its perf-PID.map after the pid that it has there, which the
 * recording does not hold. Once the process has ended, only the addresses tie the map to it.
 */
#pragma once

#include "decode/symbols/object_state.h"

/* Once all objects have their queries: gives such a map to each process that has none. */
void renamed_maps_assign(struct symbolizer *symbolizer);
