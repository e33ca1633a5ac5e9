/* The critical path: what one thread's time went to, through whoever ended its sleeps. */
#pragma once

#include "analyze/select/selection.h"

/* Reads the temporary table path_step. */
extern const char path_sql[];

/* The one thread that passes the filters. */
bool path_choose_thread(struct selection *selection, int64_t *thread_id, struct error *err);
/* Makes path_step for the selection's window. */
bool path_follow(struct selection *selection, int64_t thread_id, struct error *err);
