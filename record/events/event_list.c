/*
 *	list   = item {"," item}
 *	item   = event | [name] "{" event {"," event} "}" [":" modifiers]
 *	event  = name [":" modifiers] | head "/" terms "/" [modifiers]
 */
#include "record/events/event_list.h"

#include "base/table.h"
#include "record/events/companions.h"
#include "record/events/lookup.h"

#define BLANKS " \t\r\n"
#define MODIFIERS "ukhpPDSGHIe"
#define ALL_MODES (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV)

enum {
	MOST_PRECISE = 3,
	LONGEST_NAME = 512,
};

const struct event_sources this_machine = { .pmus = "/sys/bus/event_source/devices" };

/* One event as typed. It may stand for several. */
struct member {
	const char *text, *head, *terms, *modifiers;
	struct event *meanings;
	size_t count;
	bool splits_group; /* which is then repeated for each meaning */
};

struct parser {
	const char *at;
	struct event_list *list;
	const struct event_sources *sources;
	struct error *err;
	VEC(struct member) members; /* of the item in hand */
};

static const char *take_span(struct parser *p, size_t length)
{
	p->at += length;
	return arena_strndup(&p->list->arena, p->at - length, length);
}

static bool take_char(struct parser *p, char c)
{
	p->at += strspn(p->at, BLANKS);
	if (*p->at != c)
		return false;
	p->at++;
	return true;
}

static const char *take_word(struct parser *p)
{
	p->at += strspn(p->at, BLANKS);
	return take_span(p, strcspn(p->at, "{},/" BLANKS));
}

static bool are_modifiers(const char *text)
{
	return !text[strspn(text, MODIFIERS)];
}

/* The colon before the modifiers that end `name`, or NULL. L2_LINES_IN:S ends in a unit mask. */
static const char *find_modifiers(const char *name)
{
	const char *colon = strrchr(name, ':');

	if (!colon || !are_modifiers(colon + 1))
		return NULL;

	AUTO_FREE char *head = xstrndup(name, colon - name);
	const bool are_modes = !colon[1 + strspn(colon + 1, "ukh")];
	struct perf_attr unused;

	if (are_modes || generic_event(head, &unused))
		return colon;
	return vendor_event_takes(head, colon + 1) ? NULL : colon;
}

static bool take_modifiers(struct parser *p, const char **modifiers)
{
	p->at += *p->at == ':';
	*modifiers = take_span(p, strcspn(p->at, "{}," BLANKS));
	return are_modifiers(*modifiers) ||
	       fail(p->err,
		    "unknown modifier in '%s'; there are u, k, h, p, P, D, S, G, H, I and e",
		    *modifiers);
}

static bool take_member(struct parser *p, struct member *member)
{
	const char *start = p->at + strspn(p->at, BLANKS);

	*member = (struct member){ .head = take_word(p), .modifiers = "" };
	if (!*member->head)
		return fail(p->err, "an event's name is missing %s%s%s",
			    *p->at ? "before '" : "at the end", p->at, *p->at ? "'" : "");
	if (*p->at == '/') {
		p->at++;
		member->terms = take_span(p, strcspn(p->at, "/"));
		if (!take_char(p, '/'))
			return fail(p->err, "the terms of '%s' lack their closing '/'", start);
		if (!take_modifiers(p, &member->modifiers))
			return false;
	} else {
		const char *colon = find_modifiers(member->head);

		if (colon) {
			member->modifiers = colon + 1;
			member->head =
				arena_strndup(&p->list->arena, member->head, colon - member->head);
		}
	}
	member->text = arena_strndup(&p->list->arena, start, p->at - start);
	return p->at - start <= LONGEST_NAME ||
	       fail(p->err, "an event is longer than %d characters", LONGEST_NAME);
}

/* The name as typed, unless it stands for several events that need telling apart. */
static const char *name_of(struct parser *p, const struct member *member, const struct event *event)
{
	AUTO(text_free) struct text name = { 0 };

	if (event->name)
		return event->name;
	if (member->count == 1 && !strpbrk(member->head, "*?["))
		return member->text;
	if (event->tracepoint) {
		text_printf(&name, "%s%s%s", event->tracepoint, *member->modifiers ? ":" : "",
			    member->modifiers);
		name.chars[strcspn(name.chars, "/")] = ':';
	} else {
		struct perf_attr unused;
		const bool is_named = !member->terms || generic_event(member->head, &unused) ||
				      pmu_has_alias(p->sources, event->pmu, member->head);

		text_printf(&name, "%s/%s%s%s/%s", event->pmu, is_named ? member->head : "",
			    is_named && member->terms ? "," : "", member->terms ?: "",
			    member->modifiers);
	}
	return arena_strdup(&p->list->arena, name.chars);
}

static bool add_member(struct parser *p)
{
	struct lookup lookup = { .sources = p->sources, .arena = &p->list->arena, .err = p->err };
	struct member member;

	if (!take_member(p, &member))
		return false;

	bool is_good = member.terms ? lookup_with_terms(&lookup, member.head, member.terms)
				    : lookup_name(&lookup, member.head);

	member.count = lookup.found.count;
	member.meanings = arena_alloc(&p->list->arena, member.count * sizeof(struct event));
	for (size_t i = 0; i < member.count; i++) {
		struct event *event = &member.meanings[i];

		*event = lookup.found.items[i];
		is_good = is_good && pmu_has_required_terms(&lookup, member.terms ?: "", event);
		event->name = name_of(p, &member, event);
		member.splits_group |= event->is_per_core_type || (event->pmu && member.count > 1);
	}
	vec_push(&p->members, member);
	vec_free(&lookup.found);
	return is_good;
}

/* Naming any of a set, such as u, k and h, excludes the rest of it. */
static void include_only(struct event *event, bool *is_chosen, uint64_t set, uint64_t included)
{
	if (!*is_chosen)
		event->attr.flags |= set;
	*is_chosen = true;
	event->attr.flags &= ~included;
}

static void apply_modifier(struct event *event, char letter)
{
	uint64_t *flags = &event->attr.flags;

	switch (letter) {
	case 'u':
		return include_only(event, &event->has_own_modes, ALL_MODES, ATTR_EXCLUDE_USER);
	case 'k':
		return include_only(event, &event->has_own_modes, ALL_MODES, ATTR_EXCLUDE_KERNEL);
	case 'h':
		return include_only(event, &event->has_own_modes, ALL_MODES, ATTR_EXCLUDE_HV);
	case 'G':
		return include_only(event, &event->has_own_guest, ATTR_EXCLUDE_HOST,
				    ATTR_EXCLUDE_GUEST);
	case 'H':
		return include_only(event, &event->has_own_guest, ATTR_EXCLUDE_GUEST,
				    ATTR_EXCLUDE_HOST);
	case 'p':
		*flags += BIT(ATTR_PRECISE_SHIFT);
		break;
	case 'P':
		event->wants_most_precise = true;
		break;
	case 'S':
		event->reads_group = true;
		break;
	case 'I':
		*flags |= ATTR_EXCLUDE_IDLE;
		break;
	default: /* the kernel takes D and e only from a leader */
		if (!event->is_member)
			*flags |= letter == 'D' ? ATTR_PINNED : ATTR_EXCLUSIVE;
	}
}

static bool apply_modifiers(struct parser *p, struct event *event, const char *letters)
{
	for (; *letters; letters++) {
		if (*letters == 'p' && (event->attr.flags & ATTR_PRECISE_MASK) == ATTR_PRECISE_MASK)
			return fail(p->err, "'%s' has more than %d p modifiers", event->name,
				    MOST_PRECISE);
		apply_modifier(event, *letters);
	}
	return true;
}

/* The group as it is on the PMU of `variant`, or the whole of it if that is NULL. */
static bool add_group(struct parser *p, const struct event *variant, const char *name,
		      const char *modifiers)
{
	const size_t leader = p->list->count;

	vec_each(member, &p->members) {
		for (size_t i = 0; i < member->count; i++) {
			struct event event = member->meanings[i];

			if (variant && member->splits_group && strcmp(event.pmu, variant->pmu) != 0)
				continue;
			if (variant) {
				event.cpus = variant->cpus;
				event.is_per_core_type = variant->is_per_core_type;
			}
			event.is_member = name && p->list->count > leader;
			event.group_name = name && *name ? name : NULL;
			if (!apply_modifiers(p, &event, member->modifiers) ||
			    !apply_modifiers(p, &event, modifiers))
				return false;
			vec_push(p->list, event);
		}
	}
	return true;
}

/* A group cannot span PMUs, so it is opened once on each that its members name. */
static bool add_groups(struct parser *p, const char *name, const char *modifiers)
{
	AUTO(table_free) struct table seen = { 0 };

	vec_each(member, &p->members) {
		for (size_t i = 0; member->splits_group && i < member->count; i++) {
			const struct event *variant = &member->meanings[i];
			const struct key key = key_of_text(variant->pmu, 0);

			if (!table_get(&seen, key) && !add_group(p, variant, name, modifiers))
				return false;
			table_put(&seen, key, true);
		}
	}
	return seen.count || add_group(p, NULL, name, modifiers);
}

static bool add_item(struct parser *p)
{
	const char *start = p->at, *name = take_word(p), *modifiers;

	p->members.count = 0;
	if (!take_char(p, '{')) {
		p->at = start;
		return add_member(p) && add_group(p, NULL, NULL, "");
	}
	do {
		if (!add_member(p))
			return false;
	} while (take_char(p, ','));
	if (!take_char(p, '}'))
		return fail(p->err,
			    "the group '%s' lacks its closing '}'; in a shell, put it in quotes",
			    start);
	return take_modifiers(p, &modifiers) && add_groups(p, name, modifiers);
}

bool events_parse(struct event_list *list, const char *text, const struct event_sources *sources,
		  struct error *err)
{
	struct parser p = { .at = text, .list = list, .sources = sources, .err = err };
	bool is_good;

	do
		is_good = add_item(&p);
	while (is_good && take_char(&p, ','));
	if (is_good && *p.at)
		is_good = fail(err, "expected a comma before '%s' in the events '%s'", p.at, text);
	vec_free(&p.members);
	companions_add_slots(list, sources);
	return is_good;
}

void event_list_free(struct event_list *list)
{
	arena_free(&list->arena);
	vec_free(list);
}

size_t event_group_size(const struct event_list *list, size_t first)
{
	size_t end = first + 1;

	while (end < list->count && list->items[end].is_member)
		end++;
	return end - first;
}

void event_restrict_to_user(struct event_list *list, struct event *event)
{
	const bool ends_in_modifiers = strchr(event->name, '/') || find_modifiers(event->name);
	AUTO_FREE char *name = xasprintf("%s%s", event->name, ends_in_modifiers ? "u" : ":u");

	apply_modifier(event, 'u');
	event->name = arena_strdup(&list->arena, name);
}
