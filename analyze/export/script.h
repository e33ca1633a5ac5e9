/* Samples as `perf script` prints them. */
#pragma once

#include "analyze/export/export.h"

struct script_style {
	bool has_header, has_pid, has_source, has_nanoseconds;
	bool hides_inlined;
};

/* The event that the filters name, else all. */
bool export_script(struct export_job *job, const struct script_style *style, struct error *err);
