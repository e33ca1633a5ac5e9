/* A short cut to sums/kept_stack.sql, which judges only the stacks that a query asks about. */
#pragma once

#include "analyze/select/selection.h"

/* Defines the SQL function is_kept_stack(ID), which is 0 for NULL. Only the first call does work.
 */
bool kept_stacks_define(struct selection *selection, struct error *err);
void kept_stacks_free(struct selection *selection);
