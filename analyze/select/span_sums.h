/* A short cut to the rows of sums/span_total.sql and span_bucket.sql, which sorts nothing. */
#pragma once

#include "analyze/select/selection.h"

bool span_sums_can_fill(const char *name);
/* The table selected_NAME is there, and empty. */
bool span_sums_fill(struct selection *selection, const char *name, struct error *err);
