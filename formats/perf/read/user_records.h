/* Records that the recorder wrote itself, most of which describe the recording. */
#pragma once

#include "formats/perf/read/info_builder.h"

/* Folds what the record says into the info. False if it is malformed. */
bool user_record_read(struct info_builder *b, const struct perf_record *record);

/* An empty FEATURE record ends the list, under a number that a later perf gave to a real one. */
static inline bool ends_feature_list(uint64_t feature, size_t size)
{
	return !size && feature != FEATURE_BRANCH_STACK && feature != FEATURE_STAT;
}

/* Gives `add` each CPU of the packed map at `c`, -1 for "any". An unknown kind is an overrun. */
void cpu_map_walk(struct cursor *c, void (*add)(void *context, int32_t cpu), void *context);

enum event_update {
	UPDATE_UNIT,
	UPDATE_SCALE,
	UPDATE_NAME,
	UPDATE_CPUS,
};

enum {
	THREAD_NAME_SIZE = 16,
	ID_INDEX_ENTRY_SIZE = 32,
};
