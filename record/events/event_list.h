/* From perf's event syntax to attrs. Parsing only reads files, under roots that the caller gives.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "formats/perf/abi.h"

enum stack_choice {
	STACKS_AS_ASKED, /* by -g or --call-graph */
	STACKS_ALWAYS,
	STACKS_NEVER,
};

/* The events of --off-cpu-thresh. */
enum bpf_role {
	BPF_ROLE_NONE,
	BPF_ROLE_SWITCHES,
	BPF_ROLE_LONG_WAITS,
	BPF_ROLE_SHORT_WAITS,
};

/* Strings belong to the list's arena, and are NULL when absent. */
struct event {
	struct perf_attr attr;
	const char *name, *unit, *group_name;
	double scale;		 /* 0: none */
	const char *pmu;	 /* where it is bound to one */
	const char *cpus;	 /* those that it can be opened on, as a list; NULL for all */
	const char *tracepoint;	 /* "system/name" */
	const char *filter;	 /* of --filter */
	const char *alias_terms; /* what sysfs says that its name stands for */
	bool is_member;		 /* of the group that the nearest earlier non-member leads */
	bool is_per_core_type;	 /* one of several that cover a hybrid CPU */
	bool is_uncore;		 /* counts for a package, never for a task */
	bool is_gauge;		 /* reads as a level, such as a temperature, not as a sum */
	bool is_top_down;	 /* one of Intel's metrics, which divide up `slots` */
	bool only_counts;	 /* its driver will not have it sample */
	bool has_own_rate;	 /* period= or freq= */
	bool has_own_modes;	 /* u, k or h */
	bool has_own_guest;	 /* G or H */
	bool reads_group;	 /* S */
	bool wants_most_precise;
	bool is_side_band; /* the recorder's own, for tasks and maps; never paused */
	bool is_cpu_wide;  /* opened on whole CPUs, whatever the target */
	enum stack_choice stacks;
	enum bpf_role bpf_role;
	bool is_absent; /* could not be opened, and is left out */
};

/* The upper half of a generic event's config may name the PMU of one core type. */
#define EXTENDED_TYPE_SHIFT 32

/* Whether the kernel chooses what to count, as for cycles or LLC-loads. */
static inline bool event_is_generic(const struct event *event)
{
	return event->attr.type == TYPE_HARDWARE || event->attr.type == TYPE_HW_CACHE;
}

/* A zeroed one is empty. */
struct event_list {
	struct event *items;
	size_t count, capacity;
	struct arena arena;
};

struct event_sources {
	const char *pmus;    /* a directory of PMUs */
	const char *tracing; /* a tracefs; NULL for this machine's */
};

extern const struct event_sources this_machine;

/* Appends the events of one -e argument. */
bool events_parse(struct event_list *list, const char *text, const struct event_sources *sources,
		  struct error *err);
void event_list_free(struct event_list *list);

/* How many events, from the leader at `first` on, make up its group. */
size_t event_group_size(const struct event_list *list, size_t first);
/* Keeps the event to user code, and says so in its name. */
void event_restrict_to_user(struct event_list *list, struct event *event);
