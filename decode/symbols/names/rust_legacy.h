/* Rust's older mangling. libiberty gives up on a name at its first letter beyond ASCII. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* Adds the path without its hash. False, with `text` in any state, for any other kind of name. */
bool rust_legacy_demangle(const char *name, struct text *text);
