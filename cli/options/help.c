#include "cli/options/help.h"

#include "base/text.h"
#include "cli/options/default_source.h"

enum {
	OPTION_WIDTH = 26,
	QUESTION_WIDTH = 32,
};

static const char *const questions[TOPIC_COUNT] = {
	[TOPIC_RECORD] = "How do I measure?",	 [TOPIC_TRUST] = "What is in it? Can I trust it?",
	[TOPIC_TIME] = "Where did the time go?", [TOPIC_CALLS] = "Who calls what?",
	[TOPIC_WAITS] = "What did it wait for?", [TOPIC_HARDWARE] = "What did the hardware do?",
	[TOPIC_CHANGE] = "What changed?",	 [TOPIC_ASK] = "How do I ask something else?",
	[TOPIC_SHARE] = "How do I pass it on?",
};

void help_overview(FILE *stream)
{
	fputs("pconv records perf events, converts any perf.data to SQLite, says whether the\n"
	      "numbers can be trusted, and answers questions about them.\n\n"
	      "Usage: pconv COMMAND [OPTION...] [ARGUMENT...]\n"
	      "       pconv INPUT          short for convert: perf.data becomes perf.db\n\n",
	      stream);
	for (enum command_topic topic = 0; topic < TOPIC_COUNT; topic++) {
		fprintf(stream, "  %-*s", QUESTION_WIDTH, questions[topic]);
		for (const struct command *const *command = all_commands; *command; command++)
			if ((*command)->topic == topic)
				fprintf(stream, "  %s", (*command)->name);
		fputc('\n', stream);
	}
	fputs("\nExamples:\n"
	      "  pconv record -g -- ./server\n"
	      "  pconv report\n"
	      "  pconv tree memcpy --callers\n\n"
	      "'pconv help commands' says what each does, and 'pconv COMMAND --help' how.\n"
	      "'pconv --version' names the release.\n",
	      stream);
}

void help_summaries(FILE *stream)
{
	for (enum command_topic topic = 0; topic < TOPIC_COUNT; topic++) {
		fprintf(stream, "%s%s\n", topic ? "\n" : "", questions[topic]);
		for (const struct command *const *command = all_commands; *command; command++)
			if ((*command)->topic == topic)
				fprintf(stream, "  %-10s %s\n", (*command)->name,
					(*command)->summary);
	}
}

static void print_option(FILE *stream, const struct option_spec *spec)
{
	AUTO(text_free) struct text usage = { 0 };

	if (spec->letter)
		text_printf(&usage, "-%c, --%s", spec->letter, spec->name);
	else
		text_printf(&usage, "    --%s", spec->name);
	if (spec->argument && spec->argument[0] == '[')
		text_printf(&usage, "[=%s", spec->argument + 1);
	else if (spec->argument)
		text_printf(&usage, " %s", spec->argument);
	if (usage.length > OPTION_WIDTH) {
		fprintf(stream, "  %s\n", usage.chars);
		text_clear(&usage);
	}
	fprintf(stream, "  %-*s  %s\n", OPTION_WIDTH, usage.chars, spec->help);
}

/* A command may describe a shared option in its own words, in an earlier list. */
static bool is_described_earlier(const struct command *command, const struct option_spec *option)
{
	for (const struct option_spec *const *list = command->options; *list; list++)
		for (const struct option_spec *spec = *list; spec->name; spec++)
			if (strcmp(spec->name, option->name) == 0)
				return spec != option;
	return false;
}

void help_command(FILE *stream, const struct command *command)
{
	fprintf(stream, "Usage: pconv %s [OPTION...] %s\n\n%s", command->name, command->operands,
		command->description);
	if (takes_source(command))
		fputs(DEFAULT_SOURCE_HELP, stream);
	if (command->options)
		fputs("\nOptions:\n", stream);
	for (const struct option_spec *const *list = command->options; list && *list; list++)
		for (const struct option_spec *spec = *list; spec->name; spec++)
			if (!is_described_earlier(command, spec))
				print_option(stream, spec);
	fputs("\nExamples:\n", stream);
	for (const char *line = command->examples; *line;) {
		const int length = (int)strcspn(line, "\n");

		fprintf(stream, "  %.*s\n", length, line);
		line += length + (line[length] == '\n');
	}
}
