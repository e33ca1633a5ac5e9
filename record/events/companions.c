#include "record/events/companions.h"

#include "record/events/lookup.h"

#define LEADER_FLAGS (ATTR_PINNED | ATTR_EXCLUSIVE)
#define MODE_FLAGS (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL)

/* The driver knows these by their unit mask and event code, whatever name they were given. */
enum {
	CODE_MASK = 0xffff,
	SLOTS = 0x0400,
	FIRST_METRIC = 0x8000,
	METRIC_NUMBER_MASK = 0x0700,
	LOAD_LATENCY = 0x01cd,
	LOAD_HELPER = 0x8203,
};

static bool has_code(const struct event *event, uint64_t code, uint64_t ignored)
{
	return event->attr.type == TYPE_RAW && (event->attr.config & CODE_MASK & ~ignored) == code;
}

static bool pmu_offers(const struct event_sources *sources, const struct event *event,
		       const char *alias)
{
	return pmu_has_alias(sources, event->pmu ?: "cpu", alias);
}

/* The position of the first event from `first` to before `end` that has the code, or `end`. */
static size_t find_code(const struct event_list *list, size_t first, size_t end, uint64_t code)
{
	while (first < end && !has_code(&list->items[first], code, 0))
		first++;
	return first;
}

static size_t leader_of(const struct event_list *list, size_t position)
{
	while (list->items[position].is_member)
		position--;
	return position;
}

/* The events between the two positions make way. */
static void move(struct event_list *list, size_t from, size_t to)
{
	struct event *items = list->items;
	const struct event moved = items[from];

	if (from < to)
		memmove(&items[from], &items[from + 1], (to - from) * sizeof(*items));
	else
		memmove(&items[to + 1], &items[to], (from - to) * sizeof(*items));
	items[to] = moved;
}

/* Puts the event at `from`, which is further on, in front of the one at `to` and in its group. */
static void put_before(struct event_list *list, size_t from, size_t to)
{
	struct event *event = &list->items[to], *next = event + 1;

	move(list, from, to);
	event->is_member = next->is_member;
	event->reads_group = next->reads_group;
	event->attr.flags |= next->attr.flags & LEADER_FLAGS;
	next->attr.flags &= ~LEADER_FLAGS;
	next->is_member = true;
}

/* Appends an event with the PMU and modes of the one at `model`. Gives its position. */
static size_t append_like(struct event_list *list, size_t model, const char *alias, uint64_t code)
{
	const struct event like = list->items[model];
	const uint64_t excluded = like.attr.flags & MODE_FLAGS;
	const char *mode = excluded == ATTR_EXCLUDE_KERNEL ? "u"
			   : excluded == ATTR_EXCLUDE_USER ? "k"
							   : "";
	AUTO_FREE char *name = like.is_per_core_type
				       ? xasprintf("%s/%s/%s", like.pmu, alias, mode)
				       : xasprintf("%s%s%s", alias, *mode ? ":" : "", mode);

	vec_push(list, { .attr = { .type = TYPE_RAW, .config = code, .flags = excluded },
			 .name = arena_strdup(&list->arena, name),
			 .group_name = like.group_name,
			 .pmu = like.pmu,
			 .cpus = like.cpus,
			 .is_per_core_type = like.is_per_core_type,
			 .has_own_modes = like.has_own_modes });
	return list->count - 1;
}

/* A leading `slots` that counts in the same modes as `metric`, or the end of the list. */
static size_t find_slots_for(const struct event_list *list, const struct event *metric)
{
	vec_each(event, list)
		if (has_code(event, SLOTS, 0) && !event->is_member &&
		    !((event->attr.flags ^ metric->attr.flags) & MODE_FLAGS))
			return event - list->items;
	return list->count;
}

/* There is one slots counter, so two groups that need it would have to take turns. */
static void lead_with_slots(struct event_list *list, size_t metric)
{
	const size_t leader = leader_of(list, metric);
	const size_t end = leader + event_group_size(list, leader);
	const size_t shared = find_slots_for(list, &list->items[metric]);
	const size_t own = find_code(list, leader, end, SLOTS);

	if (end == leader + 1 && shared < list->count) {
		const size_t shared_end = shared + event_group_size(list, shared);

		list->items[metric].is_member = true;
		list->items[metric].attr.flags &= ~LEADER_FLAGS;
		list->items[shared].only_counts = true;
		move(list, metric, shared < metric ? shared_end : shared_end - 1);
		return;
	}
	if (own != leader)
		put_before(list, own < end ? own : append_like(list, metric, "slots", SLOTS),
			   leader);
	list->items[leader].only_counts = true;
}

void companions_add_slots(struct event_list *list, const struct event_sources *sources)
{
	for (size_t i = 0; i < list->count;) {
		struct event *event = &list->items[i];

		if (event->is_top_down || !has_code(event, FIRST_METRIC, METRIC_NUMBER_MASK) ||
		    !pmu_offers(sources, event, "slots")) {
			i++;
			continue;
		}
		event->is_top_down = event->only_counts = true;
		lead_with_slots(list, i); /* which may bring another event to this position */
	}
}

void companions_add_load_helpers(struct event_list *list, const struct event_sources *sources)
{
	for (size_t i = 0; i < list->count; i++) {
		if (!has_code(&list->items[i], LOAD_LATENCY, 0) ||
		    !pmu_offers(sources, &list->items[i], "mem-loads-aux"))
			continue;

		const size_t helper = find_code(list, leader_of(list, i), i, LOAD_HELPER);

		if (helper == i)
			put_before(list, append_like(list, i, "mem-loads-aux", LOAD_HELPER), i);
		list->items[helper].only_counts = true;
	}
}
