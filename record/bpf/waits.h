/* --off-cpu-thresh: runs waits.bpf.c, and collects what is still in the kernel at the end. */
#pragma once

#include "record/events/descriptors.h"

struct bpf_waits;

/* Loads the program. NULL, with what to do instead, where that cannot be done. */
struct bpf_waits *bpf_waits_load(uint64_t threshold_ns, struct error *err);
/* Joins the program to the events that have a `bpf_role`. */
bool bpf_waits_attach(struct bpf_waits *waits, struct counters *counters, struct error *err);
/* Notes the target's threads that are asleep already. */
void bpf_waits_begin(struct bpf_waits *waits, const struct target *target);
/* Stops, and appends samples for waits that go on and for living threads' sums. Gives how many. */
uint64_t bpf_waits_end(struct bpf_waits *waits, const struct counters *counters,
		       struct text *records, notice_fn *notice);
/* This and the three above do nothing with NULL. */
void bpf_waits_free(struct bpf_waits *waits);
