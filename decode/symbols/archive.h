/*
 * An archive is a directory that holds a recording, as `data`, and the files that name its code:
 * `kallsyms`, `vmlinux`, and the rest under `root`, where the search for --symfs finds them.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "decode/symbols/object_spec.h"

/* One that is being made. */
struct archive {
	const char *directory;
	uint32_t files;
	bool has_failed;
	struct error err;
};

/* Copies the files that the object's names came from. Does nothing after a failure. */
void archive_add_object(struct archive *archive, struct object *object);

/* If `input` is an archive, fills in the places that the user did not give. */
void archive_offer_places(const char *input, struct symbol_options *options, struct arena *arena);
