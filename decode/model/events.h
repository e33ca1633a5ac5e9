/* What the decoder knows of each event beyond the header. Indexes are those of perf_info. */
#pragma once

#include "decode/model/profile.h"
#include "decode/model/stack_end.h"
#include "decode/perf/tracepoint_formats.h"

enum event_role {
	EVENT_PLAIN,
	EVENT_SCHED_SWITCH,   /* the tracepoint */
	EVENT_CONTEXT_SWITCH, /* the software event */
	EVENT_BPF_OFF_CPU,
};

struct event {
	/* Set by its first sample, since a pipe describes an event piece by piece. */
	bool is_examined;
	enum event_role role;
	const struct tracepoint *tracepoint;

	/* Set by its first reading, whose rows depend on them. */
	bool is_placed;
	uint32_t leader, position;

	struct weight stack_ends[STACK_END_COUNT];
};

struct events {
	const struct perf_info *info;
	struct diags *diags;
	VEC(struct event) list;
	struct table occupants; /* KEY(leader, position) to 1 + the event placed there */
	struct tracepoint_formats tracing;
	bool has_switch_records, has_deferred_chains;
};

/* Takes in the events that the info has gained. */
void events_catch_up(struct events *events);
void events_examine(struct events *events, uint32_t index);

/* Fixes the event's place in a group. False if it, or that place, is settled otherwise. */
bool events_place(struct events *events, uint32_t index, uint32_t leader, uint32_t position);

void events_store(struct events *events, struct db_loader *loader);
void events_free(struct events *events);
