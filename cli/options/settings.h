/* The options of every command that converts. */
#pragma once

#include "cli/options/args.h"
#include "decode/perf/decode.h"

struct settings {
	bool wants_symbols;
	struct symbol_options symbols;
	VEC(const char *) debug_dirs;
	VEC(struct label) labels;
	unsigned jobs;
};

/* Free it whether or not this succeeds. */
bool settings_parse(struct settings *settings, const struct args *args, struct error *err);
void settings_free(struct settings *settings);
