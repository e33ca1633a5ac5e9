/* Copies of files, in directories that may not exist yet. */
#pragma once

#include "base/error.h"

/* Whether the path, put after a directory's name, names something in that directory. */
bool file_path_stays_inside(const char *path);
/* Makes the directories that lead to `path`. */
bool file_make_parents(const char *path, struct error *err);
/* Copies all of an open file. The copy takes its name once it is whole, and is its owner's alone.
 */
bool file_copy(int fd, const char *path, struct error *err);
