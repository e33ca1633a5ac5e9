/* --weight: time off the CPU, or all time, in place of an event's samples. */
#pragma once

#include "analyze/select/selection.h"

static inline bool selection_weighs_waits(const struct selection *selection)
{
	return selection->filters->weight >= WEIGHT_OFF_CPU;
}

/*
 * Fails, with what to record instead, unless a wait has a duration. A recording that an older pconv
 * converted has only off_cpu, and fails unless that will do.
 */
bool selection_require_waits(struct selection *selection, bool takes_off_cpu, struct error *err);
/* The first event that measures time on the CPU and has samples, or NULL. */
const struct known_event *selection_cpu_event(const struct selection *selection);
/* For selection_choose_event(), once that has chosen the event for the time on the CPU, if any. */
void selection_stand_in_for_event(struct selection *selection);
