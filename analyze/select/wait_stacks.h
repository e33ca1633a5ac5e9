/* A short cut to the rows of sums/wait_stack.sql. It reads each node of the stacks once. */
#pragma once

#include "analyze/select/selection.h"

/* The table selected_wait_stack is there, and empty. */
bool wait_stacks_fill(struct selection *selection, const char *name, struct error *err);
