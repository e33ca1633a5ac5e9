/* Times of day and dates, as logs write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * Gives Unix time. Without a zone the time is local. Where the text lacks the day or the year, it
 * takes the one that puts it nearest to `near_ns`.
 */
bool wall_time_parse(const char *text, int64_t near_ns, int64_t *unix_ns);
