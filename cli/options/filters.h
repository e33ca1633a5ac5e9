/* The options that narrow a report or an export. */
#pragma once

#include "analyze/select/filters.h"
#include "cli/options/args.h"

/* Those that every report and export takes. */
extern const struct option_spec filter_options[];
/* --to, the same as --until, for commands where that word is free. */
extern const struct option_spec window_to_options[];
#define WEIGHT_OPTION                                                                              \
	{                                                                                          \
		"weight", 0, "cpu|off-cpu|wall", "weigh by time on the CPU, off it, or both"       \
	}
/* --event and --weight. */
extern const struct option_spec event_options[];
/* --event alone, for what only a sample has. */
extern const struct option_spec sampled_event_options[];

/* Borrows from `args`. Needs filters_free() even after a failure. */
bool filters_parse(const struct args *args, struct filters *filters, struct error *err);
/* Replaces each end of the window whose option was given. */
bool filters_parse_window(const struct args *args, const char *from_name, const char *to_name,
			  struct filters *filters, struct error *err);
/* A duration such as 1.5 (seconds), 200ms or 50us. Leaves `*ns` alone when the option is absent. */
bool args_duration(const struct args *args, const char *name, int64_t *ns, struct error *err);
