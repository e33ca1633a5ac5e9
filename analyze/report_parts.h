/* Pieces of SQL that several reports share. */
#pragma once

#include "analyze/reports.h"
#include "analyze/template.h"
#include "base/embed.h"
#include "formats/db/statement.h"

/* The common table `functions`: function_id, self, total, self_samples, total_samples. */
char *functions_table_sql(const struct selection *selection) ALLOCATES;

static inline const char *unit_sql(const struct known_event *event)
{
	return event->is_ns ? "'ns'" : "'events'";
}
