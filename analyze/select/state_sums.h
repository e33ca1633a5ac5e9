/* Works out sums/state_sum.sql in one pass, where SQLite would first sort every state. */
#pragma once

#include "analyze/select/selection.h"

bool state_sums_fill(struct selection *selection, const char *name, struct error *err);
