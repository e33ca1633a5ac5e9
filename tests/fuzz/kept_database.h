/*
 * One database for all the inputs of a process. Making the schema and compiling the rules and
 * checks would take far longer than running them on a small recording. So the linker sends those
 * calls here (see mk/fuzz.mk), where the connection and its statements are kept.
 */
#pragma once

#include "formats/db/loader.h"

/* A loader for a database without rows. Close it before the next call. */
struct db_loader *fuzz_loader_open(void);
