#include "analyze/select/counterpart.h"

/* Modifiers that say how an event was sampled, and not what it counts. */
static const char manner_modifiers[] = "pPSDWHebR";
static const char all_modifiers[] = "pPSDWHebRukhIG";

static char *without_modifiers(const char *name, const char *dropped)
{
	size_t end = strlen(name);
	struct text plain = { 0 };

	while (end && strchr(all_modifiers, name[end - 1]))
		end--;
	if (!end || !strchr(":/", name[end - 1]))
		return xstrdup(name);
	text_add_bytes(&plain, name, end - (name[end - 1] == ':'));
	text_add_char(&plain, ':');
	for (const char *letter = name + end; *letter; letter++)
		if (!strchr(dropped, *letter))
			text_add_char(&plain, *letter);
	plain.chars[plain.length - (plain.chars[plain.length - 1] == ':')] = '\0';
	return plain.chars;
}

static bool are_alike(const char *a, const char *b, const char *dropped)
{
	AUTO_FREE char *plain_a = without_modifiers(a, dropped);
	AUTO_FREE char *plain_b = without_modifiers(b, dropped);

	return strcmp(plain_a, plain_b) == 0;
}

const char *event_counterpart(const struct selection *side, const char *word)
{
	static const char *const ever_looser[] = { "", manner_modifiers, all_modifiers };

	for (size_t i = 0; word && i < COUNT_OF(ever_looser); i++)
		vec_each(event, &side->events)
			if (event_has_weight(event) && are_alike(event->name, word, ever_looser[i]))
				return event->name;
	return word;
}

bool events_count_alike(const char *a, const char *b)
{
	return are_alike(a, b, manner_modifiers);
}
