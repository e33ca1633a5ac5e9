/* Reads the symbols of the files that the search found. */
#pragma once

#include "decode/symbols/object_state.h"

/* Sets `symbols` and the report, if it finds any. */
void object_load_elf(struct object *object);
