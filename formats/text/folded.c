#include "formats/text/folded.h"

#include "formats/text/words.h"

const char *folded_cut_weight(char *line)
{
	char *word = strchr(line, 0);

	while (word > line && !is_blank(word[-1]))
		word--;
	if (word <= skip_blanks(line) || !strspn(word, DIGITS) || !is_made_of(word, DIGITS ".,"))
		return NULL;
	word[-1] = 0;
	trim_end(line);
	return word;
}

struct folded_frame folded_cut_leaf(char **stack)
{
	char *separator = strrchr(*stack, ';');
	char *name = separator ? separator + 1 : *stack;
	struct folded_frame frame = { 0 };

	if (separator)
		*separator = 0;
	else
		*stack = NULL;
	/* The marks that flamegraph.pl colours by. */
	frame.is_kernel = cut_ending(name, "_[k]");
	frame.is_inlined = cut_ending(name, "_[i]") && separator;
	cut_ending(name, "_[j]");
	if (strcmp(name, "[unknown]") != 0)
		frame.function = unescape(name);
	return frame;
}
