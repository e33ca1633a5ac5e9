/* The search for separate debug files and dwz files. docs/symbols.md gives the order. */
#pragma once

#include "decode/symbols/search/search.h"

void search_read_debug_link(struct search *search, const struct elf_file *file);
/* For a file that is known to match. It is kept only if it is the best so far. */
void search_keep_debug(struct search *search, const char *path, const struct elf_file *file);
void search_find_debug(struct search *search);

/* The dwz file that holds part of `file`'s DWARF. True also if there is no such link. */
bool object_locate_supplement(struct object *object, const struct elf_file *file, const char *path,
			      struct found_file *supplement);

/* The path of a .dwp package that may hold the object's split units, or NULL. */
const char *object_locate_package(struct object *object);
