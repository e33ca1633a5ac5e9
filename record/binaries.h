/*
 * The binaries that the recorded processes map. Their build ids are read here, because asking the
 * kernel for them damages the records of other recorders. Those that get samples are held open,
 * so that they outlive a rebuild or their container, and are copied once the recording is over.
 * Threads may share the functions up to binaries_review().
 */
#pragma once

#include "formats/perf/write/features.h"
#include "formats/perf/write/records.h"
#include "record/machine/system.h"

struct binaries;

/* `cache` is where to keep them, or NULL for nowhere. `clock` is that of the records. */
struct binaries *binaries_new(const char *cache, clockid_t clock) ALLOCATES;
void binaries_free(struct binaries *binaries);

/*
 * Notes a map of code that was made at `time`, or is there now if that is 0. Gives the file's
 * build id, which has size 0 if it has none or the file is out of reach.
 */
struct build_id binaries_add_map(struct binaries *binaries, const struct perf_mmap *map,
				 uint64_t time);
/* Takes each word of a sample for an address, which covers chains, branches and stack copies. */
void binaries_add_sample(struct binaries *binaries, const uint64_t *words, size_t count);
/* Call now and then: it holds on to the files that got samples, and lets go of the rest. */
void binaries_review(struct binaries *binaries);

/* Lists the sampled ones, except at a path that held other files too. */
void binaries_describe(struct binaries *binaries, struct perf_description *description);
/* Copies the sampled ones into the cache. */
void binaries_keep(struct binaries *binaries, notice_fn *notice);
