/* The search for an object's binary. docs/symbols.md gives the order. */
#pragma once

#include "decode/symbols/object_state.h"

/* Sets `code` and `debug`, or else the report's reason. */
void object_locate(struct object *object);

/*
 * A new descriptor for a file that was checked to match the recording, or -1. It waits for the
 * search only, not for symbols to load. libelf handles are not shared between threads, so each
 * user opens its own.
 */
int object_open_file(struct object *object, enum object_file which);
