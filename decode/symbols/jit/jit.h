/* Names for one process's generated code, from a jitdump or perf-PID.map. Private to symbols/. */
#pragma once

#include "base/diag.h"
#include "decode/symbols/object_spec.h"
#include "decode/symbols/symbol_query.h"
#include "formats/perf/info.h"

struct jit;

/* Never NULL: without a usable file it names nothing, and its report says why. */
struct jit *jit_load(const struct object_spec *spec, const struct symbol_options *options,
		     const struct perf_info *info, struct diags *diags);
/* The same for one map, whoever wrote it. */
struct jit *jit_load_map(const char *path, const struct perf_info *info, struct diags *diags);
/* Replaces the reason and advice in its report. */
void jit_explain(struct jit *jit, const char *reason, const char *advice);
void jit_free(struct jit *jit);

bool jit_changes_over_time(const struct jit *jit);
uint32_t jit_code_version(const struct jit *jit, uint64_t address, uint64_t time);
bool jit_lists_code(const struct jit *jit, uint64_t address, uint64_t time);
/* Fills in the query's answer. Its offset is an address. */
void jit_resolve(struct jit *jit, struct symbol_query *query);
struct object_report jit_report(const struct jit *jit);
