/* What record and stat share: the events and the target, and saying things on the way. */
#pragma once

#include "cli/options/args.h"
#include "record/events/event_list.h"
#include "record/target.h"

extern const struct option_spec measure_options[];

/* Free the events even after a failure. */
bool measure_options_parse(const struct args *args, struct event_list *events,
			   struct target_options *target, struct error *err);

notice_fn measure_say;
