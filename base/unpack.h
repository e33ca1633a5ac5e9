/* Whole small files that were compressed with gzip, zstd or xz, known by their content. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

bool is_packed(const void *bytes, size_t size);
/* Adds the content to `out`. False if it is damaged, cut short or larger than 1 GiB. */
bool unpack(const void *bytes, size_t size, struct text *out);
/*
 * Adds the rest of `fd` to `out`, which may hold its start already, then unpacks the whole if need
 * be. False with errno; EBADMSG if it is damaged.
 */
bool unpack_file(int fd, struct text *out);
