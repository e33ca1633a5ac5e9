/* Writes the rows of thread_state, and adds them up for state_profile. */
#pragma once

#include "base/table.h"
#include "decode/model/rows.h"
#include "decode/model/waits/gaps.h"

/* As _thread_state stores these two. */
enum thread_state {
	STATE_UNKNOWN,
	STATE_RUNNING,
	STATE_RUNNABLE,
	STATE_SLEEPING,
	STATE_BLOCKED,
};

enum stretch_flag {
	STRETCH_PREEMPTED = 1,
	STRETCH_VOLUNTARY = 2,
	STRETCH_OPEN_START = 4,
	STRETCH_OPEN_END = 8,
	STRETCH_WOKEN_BY_THREAD = 16,
	STRETCH_WOKEN_BY_INTERRUPT = 32,
	STRETCH_CONTINUED = 64, /* the same wait as the row before */
	STRETCH_SUMMED = 128,
};

/* A time that one thread spent in one state. */
struct stretch {
	enum thread_state state;
	uint32_t flags;
	uint64_t start;
	int32_t cpu;
	uint32_t task, stack, waker_task, waker_stack, rival_task;
};

struct stretch_total {
	struct stretch longest;
	uint64_t count, duration, longest_duration;
};

struct stretches {
	struct db_loader *loader;
	const gap_list *gaps;
	uint64_t rows;
	VEC(struct stretch_total) totals;
	struct table total_index;
};

/* From where it meets a gap, it is unknown. An empty one adds nothing. */
void stretches_add(struct stretches *stretches, const struct stretch *stretch, uint64_t end);
/* Several without their times. `count` is 0 if it is unknown. */
void stretches_add_sum(struct stretches *stretches, const struct stretch *kind, uint64_t count,
		       uint64_t duration);
void stretches_append_totals(const struct stretches *stretches);
void stretches_free(struct stretches *stretches);
