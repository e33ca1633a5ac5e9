/* What the decoder knows of each event beyond the header. Indexes are those of perf_info. */
#pragma once

#include "decode/model/model.h"
#include "decode/perf/tracepoints/formats.h"

enum event_role {
	EVENT_PLAIN,
	EVENT_SCHED_SWITCH,   /* the tracepoint */
	EVENT_CONTEXT_SWITCH, /* the software event, or a sched_switch that lacks some samples */
	EVENT_WAKEUP,
	/* The rest are BPF's, and have their fields in RAW. */
	EVENT_BPF_OFF_CPU, /* perf's */
	EVENT_BPF_LONG_WAITS,
	EVENT_BPF_SHORT_WAITS,
};

struct event_state {
	/* Set by its first sample, since a pipe describes an event piece by piece. */
	bool is_examined;
	enum event_role role;
	bool is_trace, is_uprobe; /* a tracepoint or probe; and one of the uprobe PMU */
	const struct tracepoint *tracepoint;
	uint32_t stream; /* of its samples that carry no id */

	/* Set by its first reading, whose rows depend on them. */
	bool is_placed;
	uint32_t leader, position;
};

struct event_states {
	const struct perf_info *info;
	struct model *model;
	VEC(struct event_state) list;
	struct table occupants; /* KEY(leader, position) to 1 + the event placed there */
	struct tracepoint_formats tracing;
	size_t paired_count; /* how many events the model has tried to pair */
	bool has_switch_records, has_deferred_chains;
};

/* Of a tracepoint. With a period in each sample, the kernel ignores a fixed one. */
static inline bool skips_occurrences(const struct perf_attr *attr)
{
	return attr->flags & ATTR_FREQ ||
	       (attr->sample_period > 1 && !(attr->sample_type & SAMPLE_PERIOD));
}

/* Takes in the events that the info has gained. */
void event_states_catch_up(struct event_states *events);
void event_states_examine(struct event_states *events, uint32_t index);

bool event_states_place_first(struct event_states *events, uint32_t index, uint32_t leader,
			      uint32_t position);

/* Fixes the event's place in a group. False if it, or that place, is settled otherwise. */
static inline bool event_states_place(struct event_states *events, uint32_t index, uint32_t leader,
				      uint32_t position)
{
	const struct event_state *event = &events->list.items[index];

	if (LIKELY(event->is_placed))
		return event->leader == leader && event->position == position;
	return event_states_place_first(events, index, leader, position);
}

/* At the end, when a pipe has said all that it will. */
void event_states_describe(struct event_states *events);
void event_states_free(struct event_states *events);
