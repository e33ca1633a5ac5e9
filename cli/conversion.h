/* Converts inputs, side by side, each into a staged file of its own. */
#pragma once

#include "analyze/summary/summary.h"
#include "cli/options/settings.h"

struct conversion {
	const char *input;
	const char *beside; /* the path that its file is staged next to; NULL: a scratch file */
	mode_t mode;

	struct staged_file file;
	struct diags diags;
	struct summary summary;
	bool has_failed;
	struct error err;
};

/* Adds what the input itself tells: when it was written and, for an archive, where its files are.
 */
void symbol_options_add_input(struct symbol_options *symbols, const char *input,
			      struct arena *arena);

/* Stops at the first that fails. */
bool conversions_run(struct conversion *conversions, size_t count, const struct settings *settings,
		     struct error *err);
/* What the decoder skipped or repaired, if it matters. */
void conversion_say_warnings(const struct conversion *conversion);
void conversion_free(struct conversion *conversion);
