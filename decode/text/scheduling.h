/* Switches, wakeups and losses, from the lines of perf script that tell of them. */
#pragma once

#include "decode/model/model.h"
#include "formats/text/trace.h"

/* For the sample just added, whatever its event. */
void text_add_scheduling(struct model *model, const char *event, const struct sample *sample,
			 int32_t tid, const struct trace_fields *fields);
/* What follows "PERF_RECORD_" on a line of --show-switch-events or --show-lost-events. */
void text_add_record(struct model *model, struct moment moment, const char *record);
