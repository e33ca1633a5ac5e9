/* A short cut to the rows of sums/call_tree.sql, which spells out every path. */
#pragma once

#include "analyze/select/selection.h"

/* The table selected_call_tree is there, and empty. */
bool call_tree_fill(struct selection *selection, struct error *err);
