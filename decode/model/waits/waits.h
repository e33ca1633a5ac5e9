/* Takes in switches, wakeups and timed waits, and keeps them for states.h to work through. */
#pragma once

#include "decode/model/counters/streams.h"
#include "decode/model/waits/gaps.h"
#include "decode/model/waits/global_tids.h"
#include "decode/model/waits/journal.h"
#include "decode/model/waits/rivals.h"

struct thread_schedule {
	bool has_entries;    /* other than wakeups, which outsiders can have too */
	uint32_t first_task; /* its name when it first left a CPU */
	/* From a sample, for the switch record that follows it. */
	uint32_t announced_stack;
	enum leaving announced_leaving;
};

struct cpu_schedule {
	int64_t cpu;
	uint64_t last_time;	 /* of its entries */
	uint64_t lost_in_ring;	 /* as reported on the way */
	uint64_t lost_in_totals; /* as reported at the end */
	bool has_switched;
	int64_t next_tid; /* to whom its last switch gave it */
	turn_list turns;  /* while the journal is replayed */
};

struct waits {
	bool has_switches;
	struct tasks *tasks;
	struct db_loader *loader;
	struct journal journal;
	struct global_tids tids;
	gap_list gaps;
	VEC(struct thread_schedule) threads;
	VEC(struct cpu_schedule) cpus;
	struct table cpu_index;
	struct time_span span; /* of the journal */
	uint64_t switch_rows, handovers, wakeups, timed_waits, sums;
	bool is_cpu_wide;
	bool has_missed_switch; /* a CPU was left by a thread that was not seen to get it */
};

void waits_add_switch(struct waits *waits, struct moment moment, struct context_switch change);
void waits_add_switch_sample(struct waits *waits, struct moment moment,
			     const struct switch_sample *sample);
void waits_add_wakeup(struct waits *waits, struct moment moment, const struct wakeup *wakeup);
void waits_add_timed(struct waits *waits, struct moment moment, const struct timed_wait *wait);
void waits_add_loss(struct waits *waits, const struct loss *loss);
/* Both add what they do not find. */
struct cpu_schedule *waits_cpu(struct waits *waits, int64_t cpu);
struct thread_schedule *waits_thread(struct waits *waits, uint32_t thread);
void waits_free(struct waits *waits);
