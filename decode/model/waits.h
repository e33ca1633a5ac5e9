/* Context switches, and the time between a thread's leaving the CPU and its return. */
#pragma once

#include "decode/model/rows.h"
#include "decode/model/tasks.h"

/* As _off_cpu.source stores them. */
enum off_cpu_source {
	OFF_CPU_SWITCH,
	OFF_CPU_SCHED_SWITCH,
	OFF_CPU_BPF,
	OFF_CPU_BPF_TOTAL,
};

struct absence {
	enum off_cpu_source source;
	uint32_t task; /* 0 while the thread is not known to be off the CPU */
	uint32_t stack;
	enum leaving leaving;
	int64_t cpu;
	uint64_t start;
};

struct thread_schedule {
	struct absence current;
	struct absence announced; /* by a sample, for the switch record that follows it */
};

struct waits {
	bool has_switches;
	struct tasks *tasks;
	struct db_loader *loader;
	VEC(struct thread_schedule) threads;
	struct table thread_of_global_tid; /* tracepoints ignore pid namespaces */
	uint64_t switch_rows, rows;
};

void waits_add_switch(struct waits *waits, struct moment moment, struct context_switch change);
void waits_add_switch_sample(struct waits *waits, struct moment moment,
			     const struct switch_sample *sample);
void waits_add_timed(struct waits *waits, struct moment moment, struct timed_wait wait);
/* Appends the threads that never came back. */
void waits_finish(struct waits *waits);
void waits_free(struct waits *waits);
