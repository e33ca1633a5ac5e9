/* The first screen about a recording. Each of its sections is one query in this folder. */
#pragma once

#include "analyze/select/selection.h"

/*
 * Makes the temporary table `overview`: section, name, detail, value, unit and percent. A section
 * that the recording cannot support has no rows. The caller sets :verdict and :source.
 */
bool overview_make(struct selection *selection, struct error *err);
