#include "base/embed.h"
#include "base/version.h"
#include "cli/options/default_source.h"
#include "packaging/describe.h"
#include "packaging/template.h"

EMBED(overview_scd, "packaging/templates/overview.scd");
EMBED(command_scd, "packaging/templates/command.scd");

static void add_plain_bytes(struct text *page, const char *chars, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (strchr("\\*_+#|[]`", chars[i]))
			text_add_char(page, '\\');
		text_add_char(page, chars[i]);
	}
}

static void add_plain(struct text *page, const char *chars)
{
	add_plain_bytes(page, chars, strlen(chars));
}

/* Prose is joined, so that no line of it starts with markup. Indented lines keep their shape. */
static void add_lines(struct text *page, const char *lines, bool are_literal)
{
	bool is_in_block = false, is_in_prose = false;

	while (*lines) {
		const size_t length = strcspn(lines, "\n");
		const bool is_literal = are_literal || lines[0] == ' ';

		if (is_in_prose)
			text_add(page, length && !is_literal ? " " : "\n\n");
		if (is_literal != is_in_block)
			text_add(page, is_literal ? "```\n" : "```\n\n");
		add_plain_bytes(page, lines, length);
		if (is_literal)
			text_add_char(page, '\n');
		is_in_block = is_literal;
		is_in_prose = length && !is_literal;
		lines += length + (lines[length] == '\n');
	}
	if (is_in_block)
		text_add(page, "```");
}

static void add_option(struct text *page, const struct option_spec *spec)
{
	if (spec->letter)
		text_printf(page, "*-%c*, ", spec->letter);
	text_printf(page, "*--%s*", spec->name);
	if (spec->argument) {
		const bool is_optional = spec->argument[0] == '[';

		text_add(page, is_optional ? "\\[=" : " ");
		add_plain(page, spec->argument + is_optional);
	}
	/* After a backslash, even a leading - is no markup. */
	text_add(page, spec->help[0] == '-' ? "\n\t\\" : "\n\t");
	add_plain(page, spec->help);
	text_add(page, "\n\n");
}

char *describe_command_page(const struct command *command)
{
	AUTO(text_free) struct text summary = { 0 }, operands = { 0 };
	AUTO(text_free) struct text description = { 0 }, options = { 0 }, examples = { 0 };
	const struct option_spec *spec;

	add_plain(&summary, command->summary);
	add_plain(&operands, command->operands);
	add_lines(&description, command->description, false);
	if (takes_source(command))
		add_lines(&description, DEFAULT_SOURCE_HELP, false);
	for (size_t i = 0; (spec = option_at(command, i)); i++)
		add_option(&options, spec);
	text_add(&options, "*-h*, *--help*\n\tdescribe the command");
	add_lines(&examples, command->examples, true);
	return template_fill(command_scd, { "name", command->name }, { "version", PCONV_VERSION },
			     { "summary", text_chars(&summary) },
			     { "operands", text_chars(&operands) },
			     { "description", text_chars(&description) },
			     { "options", options.chars }, { "examples", text_chars(&examples) });
}

char *describe_overview_page(void)
{
	AUTO(text_free) struct text list = { 0 };

	for (enum command_topic topic = 0; topic < TOPIC_COUNT; topic++) {
		for (const struct command *const *command = all_commands; *command; command++) {
			if ((*command)->topic != topic)
				continue;
			text_printf(&list, "%s*pconv-%s*(1)\n\t", list.length ? "\n\n" : "",
				    (*command)->name);
			add_plain(&list, (*command)->summary);
		}
	}
	return template_fill(overview_scd, { "version", PCONV_VERSION },
			     { "commands", text_chars(&list) });
}
