/* Where files are kept by their build id. */
#pragma once

#include "decode/symbols/object_state.h"

/* ROOT/.build-id/xx/REST, then the ending. To be freed. */
char *build_id_path(const char *root, const struct build_id *id, const char *ending);
/* perf's cached file of a kind such as "kallsyms". To be freed; NULL without a cache or an id. */
char *cached_file_path(const struct symbolizer *symbolizer, const struct build_id *id,
		       const char *kind);
