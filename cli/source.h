/* A SOURCE operand: a database, or a recording that is converted on the fly. */
#pragma once

#include "cli/options/args.h"

#include <sqlite3.h>

/* The options of every command that converts: --no-symbols, --symfs, --jobs and so on. */
extern const struct option_spec conversion_options[];

/* A read-only connection for sqlite3_close(), or NULL. Says a conversion's warnings. */
sqlite3 *source_open(const struct args *args, const char *path, struct error *err);
/* One for each of --jobs, up to `most`, into an array of NULLs. Close them even after a failure. */
bool source_open_each(const struct args *args, const char *path, sqlite3 **dbs, size_t most,
		      struct error *err);
/* Rather than a recording. */
bool source_is_database(const char *path);
