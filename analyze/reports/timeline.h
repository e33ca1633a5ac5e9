#pragma once

#include "analyze/select/selection.h"

extern const char timeline_sql[];

/* Sets the parameters of timeline_sql. A width of 0 is replaced by a round one. */
bool timeline_choose_buckets(struct selection *selection, int64_t *bucket_ns, struct error *err);
