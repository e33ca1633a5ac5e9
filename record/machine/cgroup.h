/* Finds the cgroups that perf events know. */
#pragma once

#include "base/error.h"

/* Where the hierarchy that has perf events is mounted, or NULL. To be freed. */
char *cgroup_hierarchy(void);
/* `name` is relative to that hierarchy, or a whole path. To be freed. */
char *cgroup_find(const char *name, struct error *err);
