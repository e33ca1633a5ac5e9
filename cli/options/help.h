#pragma once

#include "cli/command.h"

#include <stdio.h>

void help_overview(FILE *stream);
/* A line for each command. */
void help_summaries(FILE *stream);
void help_command(FILE *stream, const struct command *command);
