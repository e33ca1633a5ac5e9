/* The times in which switches may have gone unrecorded: losses and pauses. */
#pragma once

#include "base/vec.h"
#include "decode/model/facts.h"

#define NO_GAP UINT64_MAX

struct gap {
	int64_t cpu;
	uint64_t from, to;
};

typedef VEC(struct gap) gap_list;

/* NO_CPU stands for every CPU. */
void gaps_add(gap_list *gaps, int64_t cpu, uint64_t from, uint64_t to);
/* After the last addition. */
void gaps_index(gap_list *gaps);
/*
 * When the first gap that ends after `time` begins, or NO_GAP. Looks at the gaps of `cpu`, or with
 * NO_CPU at all, since a thread that is on no CPU could turn up on any.
 */
uint64_t gaps_next(const gap_list *gaps, int64_t cpu, uint64_t time);
