/* The files of a `perf record --threads` directory: "data", then "data.0", "data.1"... */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <stdint.h>

struct directory_file {
	char *name;
	uint32_t number;
	uint64_t size;
};

struct directory {
	char *path;
	VEC(struct directory_file) files; /* by rising number */
};

/* The path of the directory's "data", to be freed, or NULL. Any of its files may be wrapped. */
char *directory_find_header(const char *path);
/* Lists the numbered files beside `header_path`, if that is named like a directory's header. */
bool directory_list(struct directory *directory, const char *header_path, struct error *err);
/* The lowest number that has no file, if there is a gap or fewer than `expected`; else -1. */
int64_t directory_first_missing(const struct directory *directory, uint32_t expected);
void directory_free(struct directory *directory);
