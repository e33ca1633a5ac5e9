/* Which list of kernel symbols fits the recording. */
#pragma once

#include "decode/symbols/object_state.h"

/* Sets `symbols` and the report, if it finds any. */
void object_load_kallsyms(struct object *object);
