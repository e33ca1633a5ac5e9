/* Opens the file behind a map. Its path may lie in a container, or name another file by now. */
#pragma once

#include "formats/perf/read/records.h"

#include <sys/stat.h>

/* A zeroed one is ready. */
struct file_finder {
	/* A device to a task that sees it, through which the files of ended tasks can be reached.
	 */
	struct table witnesses;
};

/* `age` is how many nanoseconds ago the map was made, or 0 for unknown. -1 if out of reach. */
int file_finder_open(struct file_finder *finder, const struct perf_mmap *map, uint64_t age,
		     struct stat *status);
void file_finder_free(struct file_finder *finder);
