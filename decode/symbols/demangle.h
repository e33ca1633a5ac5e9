/* C++ and Rust linkage names as people read them. */
#pragma once

#include "base/arena.h"
#include "decode/symbols/symbol_query.h"

/*
 * The qualified name without parameters, return type or hash, allocated in `arena`.
 * NULL when `name` is not mangled. Safe on any thread that owns the arena.
 */
const char *demangle(struct arena *arena, const char *name);

/* Sets the function's name, and its linkage name if that differs. Keeps the address of `name`. */
void frame_set_name(struct symbol_frame *frame, const char *name, struct arena *arena);
