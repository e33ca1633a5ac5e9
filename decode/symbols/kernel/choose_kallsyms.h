/* Which list of kernel symbols fits the recording. */
#pragma once

#include "decode/symbols/object_state.h"

/* Sets `symbols` and the report, if it finds any. */
void object_load_kallsyms(struct object *object);
/* Whether reading the running kernel's symbols can stop after the highest query. */
bool kernel_may_stop_early(const struct object *object);
