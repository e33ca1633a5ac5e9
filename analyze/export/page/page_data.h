/* What the page shows, as the JSON that scripts/types.js describes. */
#pragma once

#include "analyze/export/export.h"

bool page_data_add(struct text *json, struct export_job *job, struct error *err);
