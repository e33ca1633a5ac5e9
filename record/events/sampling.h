/* Turns the user's choices into the attrs of a recording. */
#pragma once

#include "record/events/event_list.h"
#include "record/target.h"

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FRAME_POINTERS,
	CALL_GRAPH_DWARF,
};

#define FREQUENCY_MAXIMUM UINT64_MAX

/* A function whose entries and returns are recorded. */
struct probe {
	const char *name, *path;
	uint64_t offset;
};

struct sampling_options {
	uint64_t frequency, period; /* 0: not given */
	enum call_graph call_graph;
	uint32_t stack_bytes; /* copied for DWARF */
	uint16_t most_frames; /* 0: the kernel's limit */
	clockid_t clock;
	bool wants_addresses, wants_weights, wants_branches, wants_switches, wants_off_cpu;
	bool wants_scheduler, wants_system_calls, has_wait_threshold;
	uint64_t wait_threshold_ns;
	VEC(struct probe) probes;
	bool wants_cgroups, wants_kernel_build_ids;
	bool skips_children;
	bool may_pause, starts_paused;
};

/* The values of -F, --call-graph, -k and --off-cpu-thresh. */
bool sampling_parse_frequency(struct sampling_options *options, const char *text,
			      struct error *err);
bool sampling_parse_call_graph(struct sampling_options *options, const char *text,
			       struct error *err);
bool sampling_parse_clock(struct sampling_options *options, const char *text, struct error *err);
bool sampling_parse_threshold(struct sampling_options *options, const char *text,
			      struct error *err);

/* Completes the attrs, and adds the default event and the recorder's own where they are needed. */
bool sampling_configure(struct event_list *events, const struct sampling_options *options,
			const struct target *target, notice_fn *notice, struct error *err);
