/* PMUs as sysfs describes them: their types, CPUs, aliases, and the fields of their configs. */
#include "record/events/lookup.h"
#include "record/number_set.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

enum {
	CONFIG_BITS = 64,
};

/* Only a core PMU of a machine that may have several has a "cpus" file. */
struct name_list pmu_core_types(const struct event_sources *sources)
{
	AUTO(name_list_free) struct name_list pmus = system_list("%s", sources->pmus);
	struct name_list cores = { 0 };

	vec_each(pmu, &pmus) {
		AUTO_FREE char *cpus = system_line("%s/%s/cpus", sources->pmus, *pmu);

		if (cpus)
			vec_push(&cores, xstrdup(*pmu));
	}
	return cores;
}

/* The directory of aliases also holds their units and scales, as "alias.unit". */
static char *find_alias(const struct event_sources *sources, const char *pmu, const char *alias)
{
	AUTO(name_list_free)
	struct name_list names = system_list("%s/%s/events", sources->pmus, pmu);

	vec_each(name, &names)
		if (strcasecmp(*name, alias) == 0 && !strchr(alias, '.'))
			return xasprintf("%s/%s/events/%s", sources->pmus, pmu, *name);
	return NULL;
}

bool pmu_has_alias(const struct event_sources *sources, const char *pmu, const char *alias)
{
	AUTO_FREE char *path = find_alias(sources, pmu, alias);

	return path;
}

void pmu_bind(struct lookup *lookup, const char *pmu, struct event *event)
{
	const char *root = lookup->sources->pmus;
	AUTO_FREE char *cpus = system_line("%s/%s/cpus", root, pmu);
	AUTO_FREE char *mask = system_line("%s/%s/cpumask", root, pmu);
	AUTO(name_list_free) struct name_list cores = pmu_core_types(lookup->sources);

	event->pmu = arena_strdup(lookup->arena, pmu);
	event->attr.type = system_number(TYPE_RAW, "%s/%s/type", root, pmu);
	event->is_per_core_type = cpus && cores.count > 1;
	event->is_uncore = mask && !cpus;
	if (cpus || mask)
		event->cpus = arena_strdup(lookup->arena, cpus ?: mask);
}

void pmu_bind_generic(struct lookup *lookup, const char *pmu, struct event *event)
{
	const uint32_t type = event->attr.type;

	pmu_bind(lookup, pmu, event);
	if (type == TYPE_RAW)
		return;
	if (event->is_per_core_type)
		event->attr.config |= (uint64_t)event->attr.type << EXTENDED_TYPE_SHIFT;
	event->attr.type = type;
}

static uint64_t *config_named(struct perf_attr *attr, const char *name)
{
	static const char *const names[] = { "config", "config1", "config2", "config3", "config4" };
	uint64_t *const configs[] = { &attr->config, &attr->config1, &attr->config2, &attr->config3,
				      &attr->config4 };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return configs[i];
	return NULL;
}

/* `format` is like "config:0-7,32-35": the value's bits go to those places, lowest first. */
static bool set_field(struct lookup *lookup, const char *key, char *format, uint64_t value,
		      struct perf_attr *attr)
{
	AUTO(number_set_free) struct number_set bits = { 0 };
	uint64_t *config = config_named(attr, strsep(&format, ":"));

	if (!config || !format || !number_set_parse(&bits, format) || !bits.count ||
	    bits.items[bits.count - 1] >= CONFIG_BITS)
		return fail(lookup->err, "the kernel's format for '%s' is not one that pconv knows",
			    key);
	vec_each(bit, &bits) {
		*config = (*config & ~BIT(*bit)) | (value & 1) << *bit;
		value >>= 1;
	}
	return !value ||
	       fail(lookup->err, "the value of '%s' does not fit its %zu bits", key, bits.count);
}

static bool refuse_term(struct lookup *lookup, const char *key, const struct event *event)
{
	AUTO(text_free) struct text known = { 0 };

	if (event->pmu) {
		AUTO(name_list_free)
		struct name_list fields =
			system_list("%s/%s/format", lookup->sources->pmus, event->pmu);

		vec_each(field, &fields)
			text_printf(&known, "%s, ", *field);
	}
	text_add(&known, "config, config1, config2, name, period and freq");
	if (event->pmu)
		text_printf(&known, ", and the events in %s/%s/events", lookup->sources->pmus,
			    event->pmu);
	return fail(lookup->err, "unknown term '%s'; there are %s", key, known.chars);
}

static bool set_rate(struct lookup *lookup, const char *key, uint64_t value, struct event *event)
{
	if (!value || value > INT64_MAX)
		return fail(lookup->err, "'%s' must be from 1 to 2^63 - 1", key);
	event->has_own_rate = true;
	event->attr.sample_period = value;
	event->attr.flags &= ~ATTR_FREQ;
	if (strcmp(key, "freq") == 0)
		event->attr.flags |= ATTR_FREQ;
	return true;
}

static bool set_term(struct lookup *lookup, const char *key, const char *text, struct event *event)
{
	uint64_t *config = config_named(&event->attr, key);
	const bool is_rate = strcmp(key, "period") == 0 || strcmp(key, "freq") == 0;
	AUTO_FREE char *format =
		event->pmu ? system_line("%s/%s/format/%s", lookup->sources->pmus, event->pmu, key)
			   : NULL;
	char *end;

	if (!config && !is_rate && !format)
		return refuse_term(lookup, key, event);
	errno = 0;

	const uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);

	if (errno || !isdigit((uint8_t)*text) || *end)
		return fail(lookup->err, "'%s' needs a number, not '%s'", key, text);
	if (is_rate)
		return set_rate(lookup, key, value, event);
	if (!config)
		return set_field(lookup, key, format, value, &event->attr);
	*config = value;
	return true;
}

/* Splits off one "key[=value]", whose value may be in quotes. False at the end. */
static bool next_term(char **rest, char **key, char **value)
{
	*key = *rest + strspn(*rest, ", ");
	*value = NULL;
	*rest = *key + strcspn(*key, "=, ");
	if (**rest == '=') {
		*(*rest)++ = 0;

		const bool is_quoted = **rest == '\'';

		*value = *rest + is_quoted;
		*rest = *value + strcspn(*value, is_quoted ? "'" : ", ");
	}
	if (**rest)
		*(*rest)++ = 0;
	return **key || *value;
}

static bool apply_alias(struct lookup *lookup, const char *path, struct event *event)
{
	AUTO_FREE char *terms = system_line("%s", path);
	AUTO_FREE char *unit = system_line("%s.unit", path);
	AUTO_FREE char *scale = system_line("%s.scale", path);
	char *key, *value;

	if (!terms)
		return fail_errno(lookup->err, "cannot read %s", path);
	event->unit = unit ? arena_strdup(lookup->arena, unit) : NULL;
	event->scale = scale ? strtod(scale, NULL) : 0;
	event->is_gauge = system_number(0, "%s.snapshot", path);
	event->alias_terms = arena_strdup(lookup->arena, terms);
	for (char *rest = terms; next_term(&rest, &key, &value);)
		if ((!value || *value != '?') && !set_term(lookup, key, value ?: "1", event))
			return false;
	return true;
}

/* A term without a value is an alias, a generic event, or a field to be set to 1. */
static bool apply_word(struct lookup *lookup, const char *word, struct event *event)
{
	AUTO_FREE char *alias = event->pmu ? find_alias(lookup->sources, event->pmu, word) : NULL;

	if (alias)
		return apply_alias(lookup, alias, event);

	struct perf_attr generic = { 0 };
	const bool is_core =
		event->pmu && !event->is_uncore && (event->cpus || event->attr.type == TYPE_RAW);

	if (!event->pmu || !generic_event(word, &generic) || generic.type == TYPE_SOFTWARE ||
	    (generic.type != TYPE_RAW && !is_core))
		return set_term(lookup, word, "1", event);
	event->attr.type = generic.type;
	event->attr.config = generic.config;
	pmu_bind_generic(lookup, event->pmu, event);
	return true;
}

bool pmu_apply_terms(struct lookup *lookup, const char *terms, struct event *event)
{
	AUTO_FREE char *copy = xstrdup(terms);
	char *key, *value;

	for (char *rest = copy; next_term(&rest, &key, &value);) {
		if (value && *value && strcmp(key, "name") == 0)
			event->name = arena_strdup(lookup->arena, value);
		else if (!(value ? set_term(lookup, key, value, event)
				 : apply_word(lookup, key, event)))
			return false;
	}
	return true;
}

static bool has_term(const char *terms, const char *wanted)
{
	AUTO_FREE char *copy = xstrdup(terms);
	char *key, *value;

	for (char *rest = copy; next_term(&rest, &key, &value);)
		if (strcmp(key, wanted) == 0)
			return true;
	return false;
}

bool pmu_has_required_terms(struct lookup *lookup, const char *terms, const struct event *event)
{
	AUTO_FREE char *copy = xstrdup(event->alias_terms ?: "");
	char *key, *value;

	for (char *rest = copy; next_term(&rest, &key, &value);)
		if (value && *value == '?' && !has_term(terms, key))
			return fail(lookup->err,
				    "this event of %s needs a value for '%s', as in %s/EVENT,%s=1/",
				    event->pmu, key, event->pmu, key);
	return true;
}
