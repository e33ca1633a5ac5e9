#include "decode/perf/tracepoints/text.h"

#include "base/alloc.h"

#include <regex.h>
#include <stdio.h>

enum {
	MOST_FIELDS = 512,
	LONGEST_LINE = 512,
};

#define WORD "[A-Za-z_][A-Za-z0-9_]*"
#define TYPE WORD "([ *]+" WORD ")*"
#define NUMBER "(0|[1-9][0-9]{0,4})"

/* "char * name[4]" or "__data_loc char[] name", then the place. Old kernels give no sign. */
static const char plain_field[] =
	"^\tfield:(" TYPE "[ *]+" WORD "(\\[" NUMBER "?])?|" WORD " " TYPE "[ *]*\\[] +" WORD ");"
	"\toffset:" NUMBER ";\tsize:" NUMBER ";(\tsigned:[01];)?\n$";

/* Past the bracket that matches the one at `at`, or at the end. */
static const char *skip_group(const char *at)
{
	size_t depth = 0;

	do {
		depth += *at == '(' || *at == '[';
		depth -= *at == ')' || *at == ']';
	} while (*++at && depth);
	return at;
}

/* Drops attributes, the arguments of macros, and array lengths that are not plain numbers. */
static void add_plain_field(struct text *out, const char *at)
{
	static const char attribute[] = "__attribute__";

	text_add(out, "\tfield:");
	while (*at) {
		if (strncmp(at, attribute, strlen(attribute)) == 0) {
			at += strlen(attribute);
		} else if (*at == '(') {
			at = skip_group(at);
		} else if (*at == '[' && at[1 + strspn(at + 1, "0123456789")] != ']') {
			text_add(out, "[]");
			at = skip_group(at);
		} else {
			/* ftrace names a member of a struct as "outer.member". */
			text_add_char(out, *at == '.' ? ' ' : *at);
			at++;
		}
	}
	text_add_char(out, '\n');
}

static bool add_fields(char *lines, const regex_t *syntax, struct text *out)
{
	size_t count = 0;

	for (const char *line; (line = strsep(&lines, "\n")) && *line;) {
		const size_t start = out->length;
		const char *label_end = strchr(line, ':');

		if (strncmp(line, "print fmt:", strlen("print fmt:")) == 0)
			break;
		if (++count > MOST_FIELDS || strlen(line) > LONGEST_LINE || !label_end)
			return false;
		add_plain_field(out, label_end + 1 + strspn(label_end + 1, " "));
		if (regexec(syntax, out->chars + start, 0, NULL, 0) != 0)
			return false;
	}
	return true;
}

bool tracepoint_text_restate(const struct tracing_format *format, struct text *out)
{
	AUTO_FREE char *text = xstrndup(format->text, format->size);
	char *common_fields_end = strstr(text, "\n\n");
	regex_t syntax;

	if (!common_fields_end)
		return false;
	if (regcomp(&syntax, plain_field, REG_EXTENDED | REG_NOSUB) != 0)
		alloc_exhausted();
	text_add(out, "name: any\nID: 0\nformat:\n\n");

	const bool is_sound = add_fields(common_fields_end + strlen("\n\n"), &syntax, out);

	text_add(out, "\nprint fmt: \"\"\n");
	regfree(&syntax);
	return is_sound;
}
