/* Samples in the forms that other tools, and people, read. */
#pragma once

#include "analyze/select/selection.h"

enum {
	PPROF_MOST_EVENTS = 512, /* every sample of a profile holds a value for each */
	PAGE_MOST_EVENTS = 32,
};

struct export_job {
	struct selection *selection; /* the export chooses its events */
	int fd;
	const char *output_name;      /* for messages */
	const char *filters_as_typed; /* for the page to show */
	struct selection *base;	      /* for the page to compare with, or NULL */

	/* What the caller may want to say afterwards. */
	bool has_weight;
	bool has_overflowed; /* a sum stopped at INT64_MAX */
	bool has_write_failed;
};

/* The event that the filters name, else the first with weight. */
bool export_folded(struct export_job *job, struct error *err);
/* The event that the filters name, else all with weight. */
bool export_pprof(struct export_job *job, struct error *err);
bool export_page(struct export_job *job, struct error *err);
