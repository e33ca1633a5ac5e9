/* perf's build-id cache: copies of binaries, found by their ids. */
#pragma once

#include "base/error.h"
#include "formats/perf/info.h"

/* $PERF_BUILDID_DIR, else ~/.debug; NULL without a home. To be freed. */
char *build_id_cache_default(void);

struct cache_entry {
	struct build_id id;
	const char *path; /* where the binary was when it ran */
	const char *kind; /* "elf", "debug", "vdso" or "kallsyms" */
};

bool build_id_cache_has(const char *cache, const struct cache_entry *entry);
/* Copies the file, since a hard link would change when the original is overwritten in place. */
bool build_id_cache_add(const char *cache, const struct cache_entry *entry, int fd,
			struct error *err);
