/* Spans for the page: their totals, and as many of them as fit. scripts/span_sums.js reads them. */
#pragma once

#include "analyze/export/page/names.h"

bool page_add_spans(struct text *json, struct page_names *names, struct selection *selection,
		    struct error *err);
