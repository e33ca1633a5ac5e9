/* The chosen weight by time, thread, stack and line, in as much detail as there is room for. */
#pragma once

#include "analyze/export/export.h"
#include "analyze/export/page/names.h"

/* Both add keys to the object that is open in `json`, in about `room` bytes at most. */
bool page_add_profile(struct text *json, struct page_names *names, struct export_job *job,
		      size_t room, struct error *err);
bool page_add_states(struct text *json, struct page_names *names, struct export_job *job,
		     size_t room, struct error *err);
