/* The events behind --sched, --syscalls, --probe and --off-cpu-thresh. */
#pragma once

#include "record/events/sampling.h"

bool presets_add(struct event_list *events, const struct sampling_options *options,
		 const struct target *target, notice_fn *notice, struct error *err);
