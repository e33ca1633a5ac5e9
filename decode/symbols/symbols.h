/*
 * Names for addresses. The decoder announces each object when a sample first falls in it, so
 * that it can load in the background, and asks for all names at once at the end. Call everything
 * from one thread; diagnostics are noted only within those calls.
 */
#pragma once

#include "base/diag.h"
#include "base/workers.h"
#include "decode/symbols/object_layout.h"
#include "decode/symbols/symbol_query.h"

struct perf_info;
struct symbolizer;

/*
 * All four outlive it. `info` may still grow, so only the calling thread may read it. Freeing it
 * stops the workers.
 */
struct symbolizer *symbolizer_new(const struct symbol_options *options,
				  const struct perf_info *info, struct workers *workers,
				  struct diags *diags);
void symbolizer_free(struct symbolizer *symbolizer);

/* Looks for a binary and waits for that, but adds no object and notes no diagnostic. */
struct object_layout symbolizer_layout(struct symbolizer *symbolizer,
				       const struct object_spec *spec);
/* Returns at once. */
struct object *symbolizer_add(struct symbolizer *symbolizer, const struct object_spec *spec);

/* Whether an offset in it can hold different code at different times, as with a jitdump. */
bool object_changes_over_time(struct object *object);
/* Tells apart the pieces of code that `offset` held; 0 for none, and if the object never changes.
 */
uint32_t object_code_version(struct object *object, uint64_t offset, uint64_t time);
/* Whether an anonymous object's map or jitdump has a name for `offset` at that time. */
bool object_lists_code(struct object *object, uint64_t offset, uint64_t time);

/* Answers every query, in any order of objects. Called once, at the end. */
void symbolizer_resolve(struct symbolizer *symbolizer, struct symbol_query *queries, size_t count);
/* After symbolizer_resolve(). */
struct object_report object_report(const struct object *object);
