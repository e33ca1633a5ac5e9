/* describe bash | zsh | pconv | pconv-COMMAND: prints a completion script or a page. */
#include "packaging/describe.h"

#include <stdio.h>

#define COMMAND(name) extern const struct command name##_command;
#include "commands.inc"
#undef COMMAND

#define COMMAND(name) &name##_command,
const struct command *const all_commands[] = {
#include "commands.inc"
	NULL,
};

const struct option_spec *option_at(const struct command *command, size_t number)
{
	for (const struct option_spec *const *list = command->options; list && *list; list++)
		for (const struct option_spec *spec = *list; spec->name; spec++)
			if (number-- == 0)
				return spec;
	return NULL;
}

static char *describe(const char *what)
{
	if (strcmp(what, "bash") == 0)
		return describe_for_bash();
	if (strcmp(what, "zsh") == 0)
		return describe_for_zsh();
	if (strcmp(what, "pconv") == 0)
		return describe_overview_page();
	for (const struct command *const *command = all_commands; *command; command++) {
		AUTO_FREE char *page = xasprintf("pconv-%s", (*command)->name);

		if (strcmp(what, page) == 0)
			return describe_command_page(*command);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	AUTO_FREE char *text = argc == 2 ? describe(argv[1]) : NULL;

	if (!text) {
		fputs("usage: describe bash | zsh | pconv | pconv-COMMAND\n", stderr);
		return EXIT_CANNOT;
	}
	return fputs(text, stdout) < 0 || fflush(stdout) != 0 ? EXIT_CANNOT : EXIT_DONE;
}
