#pragma once

#include "analyze/select/selection.h"

/* What figures about waits leave out, or count only in part. */
bool say_what_waits_lack(struct selection *selection, const char *source, struct error *err);
