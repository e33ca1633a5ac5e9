/* A parsed command line. Options are asked for by their long names. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <stdint.h>

struct command;

/* A list of these ends with a zeroed one. */
struct option_spec {
	const char *name;
	char letter;	      /* 0: none */
	const char *argument; /* "DIR", "table|csv|json", "[N]" if optional; NULL for a flag */
	const char *help;
};

struct given_option {
	const struct option_spec *spec;
	const char *value;	/* NULL for a flag, or an optional argument left out */
	size_t operands_before; /* how many operands precede it */
};

struct args {
	const struct command *command;
	VEC(struct given_option) options; /* in the order given */
	VEC(char *) operands;		  /* followed by a NULL, as execvp() wants */
	char *const *command_line;	  /* the whole of it, NULL-terminated */
	bool wants_help;
};

/* `argv[0]` is the word before the command's first argument. */
bool args_parse(struct args *args, const struct command *command, int argc, char **argv,
		struct error *err);
void args_free(struct args *args);

bool args_has(const struct args *args, const char *name);
/* The last value given, or NULL. */
const char *args_text(const struct args *args, const char *name);
/* Each use in turn: pass NULL first, then the previous result. */
const struct given_option *args_next(const struct args *args, const char *name,
				     const struct given_option *previous);

/* These leave `*value` alone when the option is absent. */
bool args_integer(const struct args *args, const char *name, int64_t least, int64_t most,
		  int64_t *value, struct error *err);
bool args_percent(const struct args *args, const char *name, double *value, struct error *err);
/* The position of the value among the "a|b|c" of the option's argument, in any letter case. */
bool args_choice(const struct args *args, const char *name, int *value, struct error *err);
