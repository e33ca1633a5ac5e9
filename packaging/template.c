#include "packaging/template.h"

#include <stdbool.h>
#include <string.h>

static const struct filling *filling_at(const char *at, const struct filling *fillings)
{
	if (at[0] != '$' || at[1] != '{')
		return NULL;
	for (const struct filling *filling = fillings; filling->name; filling++) {
		const size_t length = strlen(filling->name);

		if (strncmp(at + 2, filling->name, length) == 0 && at[2 + length] == '}')
			return filling;
	}
	return NULL;
}

static void add_indented(struct text *out, const char *text, int indent)
{
	for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
		text_add_bytes(out, text, (size_t)(end - text));
		if (end[1])
			text_printf(out, "\n%*s", indent, "");
	}
	text_add(out, text);
}

/* Gives the start of the next line. */
static const char *add_line(struct text *out, const char *at, const struct filling *fillings)
{
	const size_t start = out->length, indent = strspn(at, " ");
	bool is_filled = false;

	while (*at && *at != '\n') {
		const struct filling *filling = filling_at(at, fillings);

		if (filling) {
			add_indented(out, filling->text, (int)indent);
			at += strlen("${}") + strlen(filling->name);
			is_filled = true;
		} else {
			text_add_char(out, *at++);
		}
	}
	if (is_filled && out->length == start + indent)
		out->length = start;
	else if (*at)
		text_add_char(out, '\n');
	return *at ? at + 1 : at;
}

char *template_fill_from(const char *template, const struct filling *fillings)
{
	struct text out = { 0 };

	while (*template)
		template = add_line(&out, template, fillings);
	text_add(&out, "");
	return out.chars;
}
