#include "base/embed.h"
#include "packaging/describe.h"
#include "packaging/template.h"

EMBED(completion_bash, "packaging/templates/completion.bash");
EMBED(completion_zsh, "packaging/templates/completion.zsh");

enum value_kind {
	VALUE_NONE, /* or an optional one, which can only follow a = */
	VALUE_CHOICE,
	VALUE_DIRECTORY,
	VALUE_FILE,
	VALUE_OTHER,
};

static enum value_kind kind_of_value(const struct option_spec *spec)
{
	const char *argument = spec->argument;

	if (!argument || argument[0] == '[')
		return VALUE_NONE;
	if (strchr(argument, '|'))
		return VALUE_CHOICE;
	if (strcmp(argument, "DIR") == 0)
		return VALUE_DIRECTORY;
	if (!strcmp(argument, "FILE") || !strcmp(argument, "PATH") || !strcmp(argument, "DB"))
		return VALUE_FILE;
	return VALUE_OTHER;
}

/* "fp|dwarf[,SIZE]|N" gives "fp dwarf": only what can be typed as it stands. */
static void add_choices(struct text *script, const char *argument)
{
	const char *separator = "";

	while (*argument) {
		const int length = (int)strspn(argument, "abcdefghijklmnopqrstuvwxyz0123456789-_");

		if (length) {
			text_printf(script, "%s%.*s", separator, length, argument);
			separator = " ";
		}
		argument += strcspn(argument, "|");
		argument += *argument == '|';
	}
}

static void add_bash_option(struct text *script, const char *word, const struct option_spec *spec)
{
	static const char *const values[] = {
		[VALUE_NONE] = "",     [VALUE_CHOICE] = "",	[VALUE_DIRECTORY] = "DIR",
		[VALUE_FILE] = "FILE", [VALUE_OTHER] = "OTHER",
	};
	const enum value_kind kind = kind_of_value(spec);

	text_printf(script, "    options[%s]='%s", word, values[kind]);
	if (kind == VALUE_CHOICE)
		add_choices(script, spec->argument);
	text_add(script, "'\n");
}

/* Inside single quotes, where zsh's completion functions give `special` a meaning. */
static void add_zsh_text(struct text *script, const char *chars, const char *special)
{
	for (; *chars; chars++) {
		if (*chars == '\'')
			text_add(script, "'\\'"); /* closes, adds one; the next reopens */
		else if (strchr(special, *chars))
			text_add_char(script, '\\');
		text_add_char(script, *chars);
	}
}

static void add_zsh_option(struct text *script, const char *word, const struct option_spec *spec)
{
	static const char *const actions[] = {
		[VALUE_CHOICE] = "(",
		[VALUE_DIRECTORY] = "_files -/",
		[VALUE_FILE] = "_files",
		[VALUE_OTHER] = " ",
	};
	const enum value_kind kind = kind_of_value(spec);
	const char *value_may_be_joined = word[1] == '-' ? "=" : "+";

	text_printf(script, "    specs+=('*%s%s[", word,
		    kind == VALUE_NONE ? "" : value_may_be_joined);
	add_zsh_text(script, spec->help, "[]\\");
	text_add_char(script, ']');
	if (kind != VALUE_NONE) {
		text_add_char(script, ':');
		add_zsh_text(script, spec->argument, ":\\");
		text_printf(script, ":%s", actions[kind]);
	}
	if (kind == VALUE_CHOICE) {
		add_choices(script, spec->argument);
		text_add_char(script, ')');
	}
	text_add(script, "')\n");
}

/* The arms of a `case` on the command's name. */
static void add_cases(struct text *script,
		      void (*add_option)(struct text *, const char *, const struct option_spec *))
{
	for (const struct command *const *command = all_commands; *command; command++) {
		const struct option_spec *spec;

		text_printf(script, "%s%s)\n", script->length ? "\n" : "", (*command)->name);
		if ((*command)->runs_workload)
			text_add(script, "    runs_workload=yes\n");
		for (size_t i = 0; (spec = option_at(*command, i)); i++) {
			AUTO_FREE char *word = xasprintf("--%s", spec->name);

			add_option(script, word, spec);
			if (spec->letter)
				add_option(script, (char[]){ '-', spec->letter, '\0' }, spec);
		}
		text_add(script, "    ;;");
	}
}

char *describe_for_bash(void)
{
	AUTO(text_free) struct text names = { 0 }, cases = { 0 };

	for (const struct command *const *command = all_commands; *command; command++)
		text_printf(&names, "%s%s", names.length ? " " : "", (*command)->name);
	add_cases(&cases, add_bash_option);
	return template_fill(completion_bash, { "names", text_chars(&names) },
			     { "cases", text_chars(&cases) });
}

char *describe_for_zsh(void)
{
	AUTO(text_free) struct text summaries = { 0 }, cases = { 0 };

	for (const struct command *const *command = all_commands; *command; command++) {
		text_printf(&summaries, "%s'%s:", summaries.length ? "\n" : "", (*command)->name);
		add_zsh_text(&summaries, (*command)->summary, "\\");
		text_add_char(&summaries, '\'');
	}
	add_cases(&cases, add_zsh_option);
	return template_fill(completion_zsh, { "summaries", text_chars(&summaries) },
			     { "cases", text_chars(&cases) });
}
