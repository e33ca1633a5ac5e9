/* The two files in which runtimes name their code, read from memory. Private to symbols/. */
#pragma once

#include "decode/symbols/jit/jit_code.h"

/* What a parser had to leave out. */
struct jit_damage {
	uint64_t count;
	uint64_t first_at; /* a line number in a map, a byte offset in a jitdump */
	const char *first_cause;
};

static inline void jit_damage_add(struct jit_damage *damage, uint64_t at, const char *cause)
{
	if (!damage->count++) {
		damage->first_at = at;
		damage->first_cause = cause;
	}
}

/* Lines of "START SIZE NAME". All pieces get time 0. */
void jit_map_parse(const void *bytes, size_t size, struct jit_code *code,
		   struct jit_damage *damage);

/* Times are left as written: CLOCK_MONOTONIC, or the CPU's counter if `counts_cycles` is set. */
void jit_dump_parse(const void *bytes, size_t size, struct jit_code *code, bool *counts_cycles,
		    struct jit_damage *damage);
