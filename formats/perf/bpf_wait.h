/* The RAW data of the samples that `record --off-cpu-thresh` writes, in the recorder's byte order.
 */
#pragma once

#include <stdint.h>

/* One wait. The sample's time is its end, and the sample's stack is the thread's at that time. */
#define BPF_LONG_WAITS_EVENT "offcpu-long"
/* One thread's shorter waits in one state, added up. */
#define BPF_SHORT_WAITS_EVENT "offcpu-short"

enum bpf_wait_state {
	BPF_WAIT_PREEMPTED,
	BPF_WAIT_SLEEPING, /* this and the next include the wait for a CPU that follows */
	BPF_WAIT_BLOCKED,
	BPF_WAIT_STATES,
};

enum bpf_wait_flags {
	BPF_WAIT_BEGAN_EARLIER = 1 << 0, /* than the recording */
	BPF_WAIT_ENDED_LATER = 1 << 1,	 /* so it has no stack */
};

struct bpf_wait {
	uint64_t duration_ns;
	uint64_t count;
	uint16_t state, flags;
} __attribute__((packed, aligned(4))); /* with RAW's own length, it fills whole words */
