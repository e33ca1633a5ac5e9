/* The rows of `pconv diff` for a differential page. */
#pragma once

#include "analyze/select/selection.h"

/* Between the chosen events. Adds the keys "changes" and "share_changes". */
bool changes_add(struct text *json, struct selection *before, struct selection *after,
		 struct error *err);
