/*
 * V8 and LLVM add the size of an ELF header to each address in a jitdump's line tables, which old
 * versions of `perf inject` needed. Other runtimes do not, and the format has no flag for it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define JIT_LINE_BIAS 64

/*
 * `lowest` is the least offset of any line from its function's start. `is_suspect` is for other
 * evidence, such as a line past its function's end.
 */
static inline uint32_t jit_line_bias(uint64_t lowest, bool is_suspect)
{
	return lowest == JIT_LINE_BIAS || (lowest > JIT_LINE_BIAS && is_suspect) ? JIT_LINE_BIAS
										 : 0;
}

static inline bool jit_is_named_by_v8(const char *name)
{
	return strncmp(name, "JS:", strlen("JS:")) == 0 ||
	       strncmp(name, "LazyCompile:", strlen("LazyCompile:")) == 0;
}
