/* Writes the man pages and the shell completions, at build time, from pconv's command table. */
#pragma once

#include "cli/command.h"

/* Each gives a whole file, for free(). The pages are scdoc's input. */
char *describe_overview_page(void) ALLOCATES;
char *describe_command_page(const struct command *command) ALLOCATES;
char *describe_for_bash(void) ALLOCATES;
char *describe_for_zsh(void) ALLOCATES;

/* A command's options one after another, by number; NULL past the last. */
const struct option_spec *option_at(const struct command *command, size_t number);
