/* Where converted recordings go: the name, whether it may be written, and the last step. */
#pragma once

#include "cli/conversion.h"

enum landing {
	LAND_NEW,
	LAND_REPLACE,
	LAND_APPEND,
};

/* perf.data.zst gives perf.db, beside it. */
char *destination_for(const char *input) ALLOCATES;

/* Refuses, before any work, what must not be written. */
bool destination_check(const char *path, enum landing landing, char *const *inputs, size_t count,
		       struct error *err);
/* Whether `path` is an input, or lies in one: so must never be written. */
bool destination_is_input(const char *path, const char *input);

/* Permissions that let nobody read a file made at `path` who cannot read `input`. */
mode_t destination_mode(const char *path, const char *input);

/* Puts the recordings at `path`, all or none. is_new[i] is false for one that was there already. */
bool destination_land(const char *path, enum landing landing, struct conversion *conversions,
		      size_t count, bool *is_new, struct error *err);
