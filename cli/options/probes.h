/* --probe: events at a function's entry and return, which leave nothing behind in the kernel. */
#pragma once

#include "cli/options/args.h"
#include "record/events/sampling.h"

/* Adds to `sampling->probes`, whose strings live in `arena`. */
bool probes_parse(const struct args *args, struct sampling_options *sampling, struct arena *arena,
		  struct error *err);
