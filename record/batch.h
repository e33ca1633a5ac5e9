/* One look at each record on its way from a ring to the output. */
#pragma once

#include "record/binaries.h"
#include "record/ring.h"

/* The records that were waiting in a ring. A zeroed one is ready. */
struct batch {
	struct iovec parts[2];
	size_t size;
	bool has_maps;
	struct text copy; /* a ring cannot be written to, so records are changed here */
};

/*
 * Takes the waiting records, adds them to the ring's totals, tells `binaries` of maps and samples,
 * and gives each map of code its file's build id. False if none were waiting.
 */
bool batch_take(struct batch *batch, struct ring *ring, struct binaries *binaries);
void batch_free(struct batch *batch);
