#include "base/text.h"
#include "base/version.h"
#include "cli/options/help.h"
#include "cli/output/message.h"
#include "cli/signals.h"

#include <errno.h>
#include <unistd.h>

/* commands.inc is a COMMAND(name) line for each file in cli/commands/. */
#define COMMAND(name) extern const struct command name##_command;
#include "commands.inc"
#undef COMMAND

const struct command *const all_commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.inc"
	NULL,
};

enum {
	NEAR_DISTANCE = 2,
};

static const struct command *find_command(const char *name)
{
	for (const struct command *const *command = all_commands; *command; command++)
		if (strcmp((*command)->name, name) == 0)
			return *command;
	return NULL;
}

static int refuse_command(const char *word)
{
	const struct command *nearest = NULL;
	size_t least = NEAR_DISTANCE + 1;

	for (const struct command *const *command = all_commands; *command; command++) {
		const size_t distance = text_distance(word, (*command)->name);

		if (distance < least) {
			least = distance;
			nearest = *command;
		}
	}
	if (nearest)
		return say_error("'%s' is neither a command nor a file; did you mean 'pconv %s'?",
				 word, nearest->name);
	return say_error("'%s' is neither a command nor a file; see 'pconv --help'", word);
}

static int run_command(const struct command *command, int argc, char **argv,
		       char *const *command_line)
{
	AUTO(args_free) struct args args;
	struct error err;

	if (!args_parse(&args, command, argc, argv, &err))
		return say_error("%s (see 'pconv %s --help')", err.message, command->name);
	if (args.wants_help) {
		help_command(stdout, command);
		return EXIT_DONE;
	}
	args.command_line = command_line;
	if (!command->runs_workload)
		clean_up_on_signals();
	return command->run(&args);
}

static int show_help(const char *name)
{
	const struct command *command = name ? find_command(name) : NULL;

	if (command)
		help_command(stdout, command);
	else if (!name)
		help_overview(stdout);
	else if (strcmp(name, "commands") == 0)
		help_summaries(stdout);
	else
		return refuse_command(name);
	return EXIT_DONE;
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2) {
		help_overview(stderr);
		return EXIT_CANNOT;
	}
	const char *word = argv[1];
	const struct command *command = find_command(word);

	if (command)
		return run_command(command, argc - 1, argv + 1, argv);
	if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help"))
		return show_help(argv[2]);
	if (!strcmp(word, "--version") || !strcmp(word, "version")) {
		puts("pconv " PCONV_VERSION);
		return EXIT_DONE;
	}
	if (word[0] == '-' || strpbrk(word, "./") || access(word, F_OK) == 0)
		return run_command(find_command("convert"), argc, argv, argv);
	return refuse_command(word);
}

/* Calls since the write that failed have changed errno, so one more write finds the cause. */
static int refuse_output(void)
{
	if (write(STDOUT_FILENO, "\n", 1) < 0)
		return say_error("cannot write to standard output: %s", strerror(errno));
	return say_error("cannot write to standard output");
}

int main(int argc, char **argv)
{
	clean_up_on_exhaustion();
	const int status = dispatch(argc, argv);

	return fflush(stdout) != 0 || ferror(stdout) ? refuse_output() : status;
}
