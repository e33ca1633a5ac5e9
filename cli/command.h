/* A subcommand: cli/commands/NAME.c defines NAME_command, and the build lists it. */
#pragma once

#include "cli/options/args.h"

enum exit_status {
	EXIT_DONE = 0,
	EXIT_FAULT_FOUND = 1,
	EXIT_CANNOT = 2,
};

/* The user's questions, by which the overview groups the commands. */
enum command_topic {
	TOPIC_RECORD,
	TOPIC_TRUST,
	TOPIC_TIME,
	TOPIC_CALLS,
	TOPIC_WAITS,
	TOPIC_HARDWARE,
	TOPIC_CHANGE,
	TOPIC_ASK,
	TOPIC_SHARE,
	TOPIC_COUNT,
};

enum {
	ANY_NUMBER = -1,
};

/* --help, the man pages and shell completion are all made from this. */
struct command {
	const char *name;
	enum command_topic topic;
	const char *summary;	 /* one line, lower case, no full stop */
	const char *operands;	 /* "SOURCE [QUERY]" */
	const char *description; /* lines of at most 80 columns, each ending in a newline */
	const char *examples;	 /* command lines, each ending in a newline */
	const struct option_spec *const *options; /* a NULL-terminated list of lists */
	int least_operands, most_operands;
	bool runs_workload; /* the first operand ends the options, and signals are its own affair */
	int (*run)(const struct args *args);
};

#define OPTION_LISTS(...) ((const struct option_spec *const[]){ __VA_ARGS__, NULL })

/* NULL-terminated, by name. */
extern const struct command *const all_commands[];
