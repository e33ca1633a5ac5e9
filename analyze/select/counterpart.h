/* Pairing the events of two sources, whose names may differ in their modifiers. */
#pragma once

#include "analyze/select/selection.h"

/* The label of the side's event that is most like `word`: cpu-clock for cpu-clock:ppp. */
const char *event_counterpart(const struct selection *side, const char *word);
bool events_count_alike(const char *a, const char *b);
