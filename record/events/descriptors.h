/* The open descriptors: one for each event, thread and CPU. */
#pragma once

#include "formats/perf/write/features.h"
#include "record/events/event_list.h"
#include "record/target.h"

#include <pthread.h>

struct counter_reading {
	uint64_t value, enabled, running, lost;
};

struct counter {
	int fd; /* -1 once released */
	uint64_t id;
	uint32_t event, thread_index;
	uint32_t ring; /* the position of its CPU among those online */
	int32_t cpu, tid;
	struct counter_reading last; /* these are set on release */
	bool is_lost_known;
	bool was_evicted; /* pinned, and the PMU had no room for it */
};

struct counters {
	struct counter *items;
	size_t count, capacity;
	struct event_list *events;
	pthread_mutex_t lock; /* so that no descriptor is used while another thread releases it */
};

enum counters_purpose {
	FOR_SAMPLING, /* by CPU, as rings need; every event must open */
	FOR_COUNTING, /* events that the machine lacks become absent */
};

/* Events may be adjusted to what the kernel takes. Close the counters even after a failure. */
bool counters_open(struct counters *counters, struct event_list *events, struct target *target,
		   enum counters_purpose purpose, notice_fn *notice, struct error *err);
void counters_close(struct counters *counters);

enum counters_choice {
	CHOOSE_SIDE_BAND = 1 << 0,
	CHOOSE_MEASURING = 1 << 1,
	CHOOSE_ALL = CHOOSE_SIDE_BAND | CHOOSE_MEASURING,
};

/* Starts or pauses the chosen groups, or of them the one with an event `name`. False if none. */
bool counters_switch(struct counters *counters, enum counters_choice choice, const char *name,
		     bool is_on);
bool counter_read(const struct counters *counters, const struct counter *counter,
		  struct counter_reading *reading);
/* Notes the final loss and closes the descriptor, unless that is done already. */
void counter_release(struct counters *counters, struct counter *counter, bool has_hung_up);

/* Adds the events that are not absent, and their ids. */
void counters_describe(const struct counters *counters, struct perf_description *description);
