/* One recording and one event along a time axis, for the viewers that people know. */
#pragma once

#include "analyze/export/export.h"

/* `note` gets what the user must know to read the trace's samples, if anything. */
bool export_perfetto(struct export_job *job, struct text *note, struct error *err);
bool export_firefox(struct export_job *job, struct error *err);
