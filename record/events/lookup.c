#include "record/events/lookup.h"

#include "record/events/tracefs.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

enum {
	MOST_NEAR_NAMES = 4,
	LETTERS_PER_EDIT = 4, /* how far a name may be from one that it is said to be near */
};

static bool refuse_name(struct lookup *lookup, const char *kind, const char *name,
			const struct name_list *known, const char *advice)
{
	AUTO(text_free) struct text near = { 0 };
	AUTO_FREE size_t *distances = xcalloc(known->count, sizeof(*distances));
	size_t least = strlen(name) / LETTERS_PER_EDIT + 1, shown = 0;

	for (size_t i = 0; i < known->count; i++) {
		const bool is_prefix = strncasecmp(known->items[i], name, strlen(name)) == 0;

		distances[i] = is_prefix ? 1 : text_distance(name, known->items[i]);
		least = MIN(least, distances[i]);
	}
	for (size_t i = 0; i < known->count && shown < MOST_NEAR_NAMES; i++)
		if (distances[i] == least)
			text_printf(&near, "%s'%s'", shown++ ? " or " : "", known->items[i]);
	if (shown)
		return fail(lookup->err, "unknown %s '%s'; did you mean %s?", kind, name,
			    near.chars);
	return fail(lookup->err, "unknown %s '%s'; %s", kind, name, advice);
}

static void add_generic(struct lookup *lookup, const struct perf_attr *attr)
{
	AUTO(name_list_free) struct name_list cores = pmu_core_types(lookup->sources);

	if (attr->type == TYPE_SOFTWARE || cores.count < 2) {
		vec_push(&lookup->found, { .attr = *attr });
		return;
	}
	vec_each(core, &cores) {
		struct event event = { .attr = *attr };

		pmu_bind_generic(lookup, *core, &event);
		vec_push(&lookup->found, event);
	}
}

static bool add_from_pmu(struct lookup *lookup, const char *pmu, const char *terms)
{
	struct event event = { 0 };

	pmu_bind(lookup, pmu, &event);
	if (!pmu_apply_terms(lookup, terms, &event))
		return false;
	vec_push(&lookup->found, event);
	return true;
}

static bool add_aliases(struct lookup *lookup, const char *alias)
{
	AUTO(name_list_free) struct name_list pmus = system_list("%s", lookup->sources->pmus);

	vec_each(pmu, &pmus)
		if (pmu_has_alias(lookup->sources, *pmu, alias) &&
		    !add_from_pmu(lookup, *pmu, alias))
			return false;
	return true;
}

/* libpfm4 picks the PMU by the name, so on a hybrid CPU the event belongs to one core type. */
static void add_vendor(struct lookup *lookup, const char *name)
{
	AUTO(name_list_free) struct name_list pmus = system_list("%s", lookup->sources->pmus);
	struct event event = { 0 };

	if (!vendor_event(name, &event.attr))
		return;
	event.has_own_modes = event.attr.flags;
	vec_each(pmu, &pmus)
		if (event.attr.type >= TYPE_RAW &&
		    system_number(-1, "%s/%s/type", lookup->sources->pmus, *pmu) == event.attr.type)
			pmu_bind(lookup, *pmu, &event);
	vec_push(&lookup->found, event);
}

/* The names, as "system:name", of the tracepoints whose system matches. */
static struct name_list list_tracepoints(const char *root, const char *system_pattern)
{
	AUTO(name_list_free) struct name_list systems = system_list("%s/events", root);
	struct name_list all = { 0 };

	vec_each(system, &systems) {
		if (fnmatch(system_pattern, *system, FNM_CASEFOLD) != 0)
			continue;

		AUTO(name_list_free)
		struct name_list names = system_list("%s/events/%s", root, *system);

		vec_each(name, &names)
			vec_push(&all, xasprintf("%s:%s", *system, *name));
	}
	return all;
}

static void add_tracepoints(struct lookup *lookup, const char *root, const char *pattern)
{
	AUTO_FREE char *system = xstrndup(pattern, strcspn(pattern, ":"));
	AUTO(name_list_free) struct name_list names = list_tracepoints(root, system);

	vec_each(name, &names) {
		if (fnmatch(pattern, *name, FNM_CASEFOLD) != 0)
			continue;

		char *directory = arena_strdup(lookup->arena, *name);

		directory[strcspn(directory, ":")] = '/';

		const int64_t id = system_number(-1, "%s/events/%s/id", root, directory);

		if (id >= 0)
			vec_push(&lookup->found,
				 { .attr = { .type = TYPE_TRACEPOINT, .config = id },
				   .tracepoint = directory });
	}
}

static bool lookup_tracepoint(struct lookup *lookup, const char *name)
{
	AUTO_FREE char *head = xstrndup(name, strcspn(name, ":"));
	struct perf_attr unused;

	if (generic_event(head, &unused))
		return fail(
			lookup->err,
			"unknown modifier in '%s'; there are u, k, h, p, P, D, S, G, H, I and e",
			name);

	const char *root = lookup->sources->tracing ?: tracing_root(lookup->err);

	if (root)
		add_tracepoints(lookup, root, name);
	if (!lookup->found.count)
		add_vendor(lookup, name);
	if (lookup->found.count)
		return true;
	if (!root)
		return fail_in(lookup->err, "cannot look up the tracepoint '%s'", name);

	AUTO(name_list_free) struct name_list known = list_tracepoints(root, "*");

	return refuse_name(lookup, "tracepoint", name, &known,
			   "/sys/kernel/tracing/available_events lists them");
}

static bool refuse_event(struct lookup *lookup, const char *name)
{
	AUTO(name_list_free) struct name_list known = { 0 };
	AUTO(name_list_free) struct name_list pmus = system_list("%s", lookup->sources->pmus);

	generic_event_names(&known);
	vec_each(pmu, &pmus) {
		AUTO(name_list_free)
		struct name_list aliases = system_list("%s/%s/events", lookup->sources->pmus, *pmu);
		struct perf_attr unused;

		vec_each(alias, &aliases)
			if (!strchr(*alias, '.') && !generic_event(*alias, &unused))
				vec_push(&known, xstrdup(*alias));
	}
	vendor_event_names(&known);
	return refuse_name(lookup, "event", name, &known,
			   "try cycles, cpu-clock, rNNN, pmu/term=value/ or system:tracepoint");
}

bool lookup_name(struct lookup *lookup, const char *name)
{
	struct perf_attr attr = { 0 };

	if (generic_event(name, &attr)) {
		add_generic(lookup, &attr);
		return true;
	}
	if (strchr(name, ':'))
		return lookup_tracepoint(lookup, name);
	if (!add_aliases(lookup, name))
		return false;
	if (!lookup->found.count)
		add_vendor(lookup, name);
	return lookup->found.count || refuse_event(lookup, name);
}

/* "uncore_imc" stands for uncore_imc_0, uncore_imc_1 and so on. */
static bool is_instance_of(const char *pmu, const char *family)
{
	const size_t length = strlen(family);

	return strncasecmp(pmu, family, length) == 0 &&
	       (!pmu[length] || (pmu[length] == '_' && isdigit((uint8_t)pmu[length + 1])));
}

static bool refuse_pmu(struct lookup *lookup, const char *head, const struct name_list *pmus)
{
	AUTO(text_free) struct text advice = { 0 };

	text_add(&advice, "this machine has");
	vec_each(pmu, pmus)
		text_printf(&advice, "%s %s", pmu == pmus->items ? "" : ",", *pmu);
	return refuse_name(lookup, "PMU", head, pmus, advice.chars);
}

bool lookup_with_terms(struct lookup *lookup, const char *head, const char *terms)
{
	AUTO(name_list_free) struct name_list pmus = system_list("%s", lookup->sources->pmus);
	AUTO(name_list_free) struct name_list cores = pmu_core_types(lookup->sources);

	vec_each(pmu, &pmus)
		if (is_instance_of(*pmu, head) && !add_from_pmu(lookup, *pmu, terms))
			return false;
	if (!lookup->found.count && strcasecmp(head, "cpu") == 0)
		vec_each(core, &cores)
			if (!add_from_pmu(lookup, *core, terms))
				return false;
	if (lookup->found.count)
		return true;
	if (!lookup_name(lookup, head))
		return strchr(head, ':') ? false : refuse_pmu(lookup, head, &pmus);
	vec_each(event, &lookup->found)
		if (!pmu_apply_terms(lookup, terms, event))
			return false;
	return true;
}
