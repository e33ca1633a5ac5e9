/* What the reader refuses. Each is far above real use, and bounds the memory or time of a read. */
#pragma once

#include "base/macros.h"

#include <stdbool.h>
#include <stdint.h>

enum {
	PERF_MOST_EVENTS = 1 << 16,
	PERF_MOST_IDS = 1 << 20, /* each was an open file, and this is fs.nr_open */
	PERF_MOST_CPUS = 1 << 16,
	PERF_MOST_CPU_MAP_ENTRIES = 1 << 24, /* in all CPU maps together */
	PERF_MOST_GROUP_MEMBERS = 1 << 12,
	PERF_MOST_PMUS = 1 << 14,
	PERF_MOST_METADATA_KEYS = 1 << 16,
	PERF_MOST_RECORD_TYPES = 1 << 12,
	PERF_MOST_DIRECTORY_FILES = 1 << 16,
	PERF_MOST_SECTION_BYTES = MIB(64),   /* one feature section, or one oversized record */
	PERF_MOST_HEADER_BYTES = MIB(256),   /* all that describes the recording */
	PERF_MOST_EXPANSION = 4096,	     /* unpacked bytes for each stored byte... */
	PERF_FREE_EXPANSION_BYTES = MIB(64), /* ...beyond this many */
};

static inline bool perf_expands_too_far(uint64_t stored, uint64_t unpacked)
{
	return unpacked > PERF_FREE_EXPANSION_BYTES &&
	       (unpacked - PERF_FREE_EXPANSION_BYTES) / PERF_MOST_EXPANSION > stored;
}
