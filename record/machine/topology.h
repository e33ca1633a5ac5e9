/* Which CPUs share a core, a cache or a package. */
#pragma once

#include "record/number_set.h"

/*
 * Adds those of `candidates` that are in the smallest part of the machine that holds both `cpu`
 * and any of them. An uncore PMU names one CPU for each of its boxes, so this finds `cpu`'s box.
 */
void topology_add_nearest(struct number_set *found, const struct number_set *candidates,
			  int32_t cpu);
