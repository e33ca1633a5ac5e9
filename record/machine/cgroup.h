/* The cgroup that -G names. */
#pragma once

#include "base/error.h"

/* `name` is relative to the hierarchy that has perf events, or a whole path. To be freed. */
char *cgroup_find(const char *name, struct error *err);
