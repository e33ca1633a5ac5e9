/* C++, Rust and Java names at a length that people can read. */
#pragma once

#include "base/text.h"

#include <sqlite3.h>

enum {
	READABLE_NAME_WIDTH = 60,
};

/* Collapses template arguments and parameters, the innermost first, until it fits or none is left.
 */
void text_add_short_name(struct text *text, const char *name, size_t width);

/* The end of a static function's `local_to`: its file, and the folder that holds it. */
const char *short_place(const char *path);

/* Lets pconv's own queries call short_name(name), and short_name(name, width). */
void db_define_short_name(sqlite3 *db);
