/* A SOURCE may be left out: it is then perf.data, or the perf.db that was made from it. */
#pragma once

#include "cli/options/args.h"

#define DEFAULT_SOURCE_HELP                                                                        \
	"\nWithout SOURCE it reads perf.data, or perf.db if that was made from it.\n"

bool takes_source(const struct command *command);
/* Puts the default first among the operands, if they lack a SOURCE and there is such a file. */
void default_source_add(struct args *args);
