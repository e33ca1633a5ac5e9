#include "decode/model/spans/pairs.h"

static const struct diag_kind thinned = { "span_event_thinned", SEVERITY_INFO };

struct search {
	struct span_pairs *pairs;
	const struct traced_event *events;
	struct table first_of_name; /* 1 + an event */
	struct diags *diags;
};

static const struct traced_event *find_event(const struct search *search, const char *name)
{
	const uint32_t id = table_get(&search->first_of_name, key_of_text(name, 0));

	return id ? &search->events[id - 1] : NULL;
}

/* What the pattern's * stands for, or NULL if the name does not match. */
static char *match(const char *pattern, const char *name)
{
	const char *star = strchr(pattern, '*');

	if (!star)
		return strcmp(pattern, name) == 0 ? xstrdup("") : NULL;
	const size_t before = (size_t)(star - pattern), after = strlen(star + 1);
	const size_t length = strlen(name);

	if (length <= before + after || strncmp(name, pattern, before) != 0 ||
	    strcmp(name + length - after, star + 1) != 0)
		return NULL;
	return xstrndup(name + before, length - before - after);
}

static char *expand(const char *pattern, const char *stem)
{
	const char *star = strchrnul(pattern, '*');

	return xasprintf("%.*s%s%s", (int)(star - pattern), pattern, stem, star + (*star != '\0'));
}

static uint32_t intern_pair(struct span_pairs *pairs, const struct span_rule *rule,
			    const char *stem)
{
	const struct key key = key_of_text(stem, (uint64_t)(rule - span_rules));

	if (!table_get(&pairs->index, key)) {
		const char *colon = strchr(stem, ':');

		vec_push(&pairs->list,
			 { rule, arena_strdup(&pairs->text, colon ? colon + 1 : stem) });
		table_put(&pairs->index, key, (uint32_t)pairs->list.count);
	}
	return table_get(&pairs->index, key) - 1;
}

static void try_role(struct search *search, const struct traced_event *event,
		     const struct span_rule *rule, bool is_end)
{
	AUTO_FREE char *stem = match(is_end ? rule->end : rule->begin, event->name);

	if (!stem || (rule->unless && find_event(search, rule->unless)))
		return;
	AUTO_FREE char *partner_name = expand(is_end ? rule->begin : rule->end, stem);
	const struct traced_event *partner = find_event(search, partner_name);
	/* Probes of one name are copies of a function. Other namesakes repeat each other. */
	const bool is_repeat = !rule->is_user_probe && find_event(search, event->name) != event;

	if (!partner || is_repeat)
		return;
	if (event->is_thinned)
		diag_note(search->diags, &thinned, DIAG_NO_OFFSET,
			  "%s was not recorded every time, so it gives no durations; record it "
			  "with -c 1",
			  event->name);
	else if (!partner->is_thinned)
		vec_push(&search->pairs->roles.items[event - search->events],
			 { intern_pair(search->pairs, rule, stem), is_end });
}

void span_pairs_find(struct span_pairs *pairs, const struct traced_event *events, size_t count,
		     struct diags *diags)
{
	struct search search = { .pairs = pairs, .events = events, .diags = diags };

	for (size_t i = count; i-- > 0;)
		if (events[i].name)
			table_put(&search.first_of_name, key_of_text(events[i].name, 0),
				  (uint32_t)i + 1);
	for (size_t i = 0; i < count; i++) {
		vec_slot(&pairs->roles, i)->count = 0;
		for (size_t rule = 0; events[i].name && rule < span_rule_count; rule++) {
			try_role(&search, &events[i], &span_rules[rule], false);
			try_role(&search, &events[i], &span_rules[rule], true);
		}
	}
	table_free(&search.first_of_name);
}

void span_pairs_free(struct span_pairs *pairs)
{
	vec_each(roles, &pairs->roles)
		vec_free(roles);
	vec_free(&pairs->roles);
	vec_free(&pairs->list);
	table_free(&pairs->index);
	arena_free(&pairs->text);
}
