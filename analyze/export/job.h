/* What the exports share: their events, their sums and their output. */
#pragma once

#include "analyze/export/export.h"

typedef VEC(const struct known_event *) event_list;

static inline void event_list_free(event_list *list)
{
	vec_free(list);
}

/* One event for each label that has weight, or just the one that the filters name. */
bool job_list_events(struct export_job *job, event_list *list, struct error *err);
/* Makes the selection stand for that label, in every recording. */
bool job_choose_event(struct export_job *job, const struct known_event *event, struct error *err);
/* Afterwards: the selection stands for all events again, unless the filters name one. */
void job_choose_all(struct export_job *job);

/* Adds up to INT64_MAX, which is as much as the readers of an export can hold. */
void job_add(struct export_job *job, uint64_t *sum, uint64_t more);

/* Writes the bytes, and empties them. */
bool job_write(struct export_job *job, struct text *bytes, struct error *err);
