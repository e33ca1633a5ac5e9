/* Inside the event parser: what one name means. A name can stand for several events. */
#pragma once

#include "record/events/event_list.h"
#include "record/machine/system.h"

struct lookup {
	const struct event_sources *sources;
	struct arena *arena;
	struct error *err;
	VEC(struct event) found;
};

/* A name on its own: generic, raw, a tracepoint, a PMU's alias, or a vendor's. */
bool lookup_name(struct lookup *lookup, const char *name);
/* "head/terms/", where the head is a PMU or any such name. */
bool lookup_with_terms(struct lookup *lookup, const char *head, const char *terms);

/* generic_names.c: the names that are the same on every machine. */
bool generic_event(const char *name, struct perf_attr *attr);
void generic_event_names(struct name_list *names);

/* vendor_names.c */
bool vendor_event(const char *name, struct perf_attr *attr);
/* Whether `word` is a unit mask or a modifier of that event's own. */
bool vendor_event_takes(const char *name, const char *word);
void vendor_event_names(struct name_list *names);

/* pmu.c */
struct name_list pmu_core_types(const struct event_sources *sources);
bool pmu_has_alias(const struct event_sources *sources, const char *pmu, const char *alias);
/* Gives the event that PMU's type and CPUs. */
void pmu_bind(struct lookup *lookup, const char *pmu, struct event *event);
/* The same for a generic hardware event, which keeps its type. */
void pmu_bind_generic(struct lookup *lookup, const char *pmu, struct event *event);
bool pmu_apply_terms(struct lookup *lookup, const char *terms, struct event *event);
/* Fails if the event's alias leaves a value to the user, and `terms` does not give it. */
bool pmu_has_required_terms(struct lookup *lookup, const char *terms, const struct event *event);
