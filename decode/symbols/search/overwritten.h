/*
 * A binary that is overwritten in place keeps its inode, and perf reads its build id only when it
 * stops. So only the file's times show that it is not the one that ran.
 */
#pragma once

#include "decode/symbols/object_spec.h"

/* When a file was mapped, on the recording's clock. 0 stands for before the recording. */
struct map_times {
	uint64_t first, last, recording_end;
};

/* Once the object is resolved: warns, and says so in its report. */
void overwritten_check(struct object *object, const struct map_times *times);
