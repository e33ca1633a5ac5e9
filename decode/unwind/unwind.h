/* Turns a sample's user registers and stack copy into a call chain. One thread only. */
#pragma once

#include "decode/model/stack_end.h"
#include "decode/symbols/symbols.h"
#include "formats/perf/read/records.h"

struct unwinder;

/* One map of the sampled process. */
struct unwind_map {
	uint64_t start, last;  /* inclusive */
	uint64_t offset;       /* in the object, of `start` */
	struct object *object; /* NULL when nothing can be read for it */
};

struct unwind_process {
	void *context;
	/* False for an address in no map. */
	bool (*find_map)(void *context, uint64_t address, struct unwind_map *map);
	/* Equal versions give equal answers, across all processes. Never 0. */
	uint32_t version;
};

struct unwinder *unwinder_new(struct symbolizer *symbolizer, const struct perf_info *info);
void unwinder_free(struct unwinder *unwinder);

/*
 * Writes the user part of the stack as the kernel would, leaf first. CONTEXT_USER stands before
 * the leaf and before each other address that is exact rather than a return address (one that a
 * signal interrupted). Returns the number of entries, at most `capacity`.
 */
size_t unwind_sample(struct unwinder *unwinder, const struct unwind_process *process,
		     const struct perf_sample *sample, uint64_t *chain, size_t capacity,
		     enum stack_end *end);

/*
 * For a frame-pointer chain on aarch64, whose sample also holds the link register. True if the
 * function at `leaf` has not saved that register, so that the chain skips its `caller`.
 */
bool unwind_leaf_caller(struct unwinder *unwinder, const struct unwind_process *process,
			const struct perf_sample *sample, uint64_t leaf, uint64_t *caller);
