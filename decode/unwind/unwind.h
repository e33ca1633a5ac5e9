/* Turns a sample's user registers and stack copy into a call chain. One thread only. */
#pragma once

#include "decode/model/stack_end.h"
#include "decode/symbols/symbols.h"
#include "decode/unwind/process.h"
#include "formats/perf/read/records.h"

struct unwinder;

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
