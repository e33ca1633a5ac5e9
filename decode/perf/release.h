#pragma once

#include <stdbool.h>
#include <stdlib.h>

/* Whether a version such as "5.4.0-42" is known to precede major.minor. */
static inline bool release_is_before(const char *release, long major, long minor)
{
	char *end;

	if (!release)
		return false;
	const long found = strtol(release, &end, 10);

	if (end == release || *end != '.')
		return false;
	return found < major || (found == major && strtol(end + 1, NULL, 10) < minor);
}
