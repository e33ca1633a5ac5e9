/* Weight over time, packed small enough for a page. scripts/series.js unpacks it. */
#pragma once

#include "analyze/export/export.h"

#define NO_TIME INT64_MIN

struct series_row {
	int64_t time_ns; /* or NO_TIME */
	uint64_t weight;
	uint32_t key;	       /* what the weight belongs to */
	uint32_t samples : 31; /* that begin here */
	uint32_t lasts : 1;    /* the weight is the time for which it lasted */
};

/* A zeroed one is empty. */
struct series {
	VEC(struct series_row) rows;
	int64_t from_ns, to_ns; /* the first and last moment, if it has times */
	bool has_times;
	struct series_row *by_key; /* the rows again, or NULL until they are packed */
	int64_t tick_ns;	   /* times are rounded down to this */
};

/* Before any packing. Rows in the order of time pack best. */
void series_add(struct series *series, struct series_row row);
/* Gives each row the key that `keys` has for its old one. */
void series_rekey(struct series *series, const uint32_t *keys);
void series_free(struct series *series);

int64_t series_ticks(const struct series *series);
/* Makes the tick the next of 1, 5, 10, 50... ns, so that each tick holds whole finer ones. */
void series_coarsen(struct series *series);
/* Adds it as a JSON object. Keys are below `key_count`. */
void series_pack(struct text *json, struct series *series, size_t key_count,
		 struct export_job *job);

/* Five bits to a letter, the lowest first. A sixth says that more follow. */
void pack_number(struct text *letters, uint64_t number);
