/* What reports and exports say beside their figures. */
#pragma once

#include "analyze/select/selection.h"

/* Notes which event was taken when the user named none of several, and what was added up. */
void say_what_is_selected(const struct selection *selection, const char *source);
/* Repeats the findings that touch the selection's figures. Call it after the queries. */
bool say_what_spoils(struct selection *selection, const char *source, struct error *err);
/* Warns if an older release named the functions of one, and this release those of the other. */
void say_if_named_differently(const struct selection *a, const struct selection *b);
/* For an empty result. */
void say_why_nothing_is_selected(const struct selection *selection, const char *source);
/* Warns of samples that a filter drops only because they lack a CPU or a time. */
void say_what_filters_miss(const struct selection *selection, const char *source);
