/* Whether this machine, and a file on it, are the ones that were recorded. */
#pragma once

#include "base/error.h"
#include "decode/symbols/elf/elf_file.h"
#include "decode/symbols/object_spec.h"

enum likeness {
	LIKENESS_UNKNOWN,
	LIKENESS_SAME,
	LIKENESS_OTHER,
};

/* What the recording says of its machine, copied so that any thread may read it. */
struct origin {
	const char *hostname, *release, *arch; /* NULL when absent */
	const char *kallsyms;		       /* the text that simpleperf embeds, or NULL */
	struct build_id kernel_id;
	int64_t ended_by_ns;  /* Unix time; 0: unknown */
	uint64_t span_ns;     /* from the first sample to the last; 0: unknown */
	enum likeness host;   /* by name and architecture */
	enum likeness kernel; /* by build id, or else by host and release */
};

enum verdict {
	VERDICT_SAME,
	VERDICT_VOUCHED,  /* only the user's word says so */
	VERDICT_REPLACED, /* it has the build id, which may have been read from it too late */
	VERDICT_LIKELY,	  /* nothing contradicts it, on the same host */
	VERDICT_UNPROVEN,
	VERDICT_OTHER_FILE,
	VERDICT_OTHER_BUILD,
};

void origin_init(struct origin *origin, const struct perf_info *info, int64_t ended_by_ns,
		 struct arena *arena);
/* Whether the running kernel is the one with that build id, which may be absent. */
enum likeness origin_compare_kernel(const struct origin *origin, const struct build_id *id);
/* Whether a file was last written during the recording or after it. */
bool origin_was_written_lately(const struct origin *origin, const struct stat *status);
/* When the recording began, in Unix time; 0 if unknown. `made_at_ns` is its file's birth. */
int64_t origin_began_at_ns(const struct origin *origin, const struct perf_info *info,
			   int64_t made_at_ns);
/* False only if the recording is known to be older than this boot. */
bool origin_may_be_this_boot(const struct origin *origin);

/*
 * A file that the user pointed to `is_trusted`: it passes unless its build id or architecture is
 * wrong. `why` is set for all but VERDICT_SAME.
 */
enum verdict origin_judge_file(const struct origin *origin, const struct object_spec *spec,
			       const struct elf_file *file, bool is_trusted, struct error *why);
