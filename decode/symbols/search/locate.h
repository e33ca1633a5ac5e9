/* Finds the files behind an object. Private to decode/symbols/. */
#pragma once

#include "decode/symbols/symbols.h"

enum object_file {
	OBJECT_FILE_CODE,  /* the binary itself, or the vdso's image */
	OBJECT_FILE_DEBUG, /* its separate debug file */
};

/*
 * A new descriptor for a file that was checked to match the recording, or -1. It waits for the
 * search only, not for symbols to load. libelf handles are not shared between threads, so each
 * user opens its own.
 */
int object_open_file(struct object *object, enum object_file which);

const struct object_spec *object_spec(const struct object *object);
/* Dense, from 0, in the order of symbolizer_add(). */
uint32_t object_index(const struct object *object);
