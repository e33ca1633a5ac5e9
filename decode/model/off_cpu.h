/* Context switches, and the time between a thread's leaving the CPU and its return. */
#pragma once

#include "decode/model/events.h"
#include "decode/model/rows.h"

/* As _off_cpu.source stores them. */
enum off_cpu_source {
	OFF_CPU_SWITCH,
	OFF_CPU_SCHED_SWITCH,
	OFF_CPU_BPF,
	OFF_CPU_BPF_TOTAL,
};

enum leaving {
	LEAVING_UNKNOWN,
	LEAVING_SLEEPS,
	LEAVING_PREEMPTED,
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

struct off_cpu {
	const struct events *events;
	struct tasks *tasks;
	struct db_loader *loader;
	VEC(struct thread_schedule) threads;
	struct table thread_of_global_tid; /* tracepoints ignore pid namespaces */
	uint64_t switch_rows, rows;
};

/* Where and when something happened to a thread. `thread` may be 0, and `time` too. */
struct moment {
	uint32_t thread;
	int64_t cpu;
	uint64_t time;
};

void off_cpu_add_switch(struct off_cpu *off_cpu, struct moment moment, uint16_t misc,
			const struct perf_switch *change);
/* A sample of an event whose role is not EVENT_PLAIN. */
void off_cpu_add_sample(struct off_cpu *off_cpu, struct moment moment, const struct event *event,
			const struct perf_sample *sample, uint32_t stack);
/* Appends the threads that never came back. */
void off_cpu_finish(struct off_cpu *off_cpu);
void off_cpu_free(struct off_cpu *off_cpu);

/* perf's BPF off-CPU samples of 6.16 keep their real fields in RAW. False if it is malformed. */
bool off_cpu_unpack_bpf(const struct tasks *tasks, struct perf_sample *sample, bool swap,
			struct diags *diags);
