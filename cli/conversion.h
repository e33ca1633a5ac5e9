/* Converts inputs, side by side, each into a staged file of its own. */
#pragma once

#include "analyze/summary/summary.h"
#include "cli/options/settings.h"

struct conversion {
	const char *input;
	const char *beside; /* the path that its file is staged next to */
	mode_t mode;

	struct staged_file file;
	struct diags diags;
	struct summary summary;
	bool has_failed;
	struct error err;
};

/* Stops at the first that fails. */
bool conversions_run(struct conversion *conversions, size_t count, const struct settings *settings,
		     struct error *err);
/* What the decoder skipped or repaired, if it matters. */
void conversion_say_warnings(const struct conversion *conversion);
void conversion_free(struct conversion *conversion);
