/* Gzipped CSV in which every value is exact: text is always quoted, and NULL is an empty field. */
#pragma once

#include "base/file.h"
#include "base/text.h"

#include <zlib.h>

/* A zeroed one only gathers lines. */
struct fleet_csv {
	struct text lines; /* not yet written */
	struct staged_file file;
	gzFile stream;
};

bool fleet_csv_create(struct fleet_csv *csv, const char *path, mode_t mode, struct error *err);

bool fleet_csv_end_line(struct fleet_csv *csv, struct error *err);

/* Gives the file its name, once it is on the disk. */
bool fleet_csv_commit(struct fleet_csv *csv, struct error *err);
/* Whether the file at `path` holds the lines gathered, in the columns that both have. */
bool fleet_csv_matches(const struct fleet_csv *csv, const char *path);
void fleet_csv_discard(struct fleet_csv *csv);
