/* What the recorder and its BPF program share. */
#pragma once

#include "formats/perf/bpf_wait.h"

enum {
	MOST_WAITING_THREADS = 1 << 17,
};

/* Fixed before the program is loaded. */
struct waits_settings {
	uint64_t threshold_ns;
	uint64_t namespace_device, namespace_inode; /* of the recorder's pids; 0 for the first */
};

/* The value for a thread's id. */
struct thread_waits {
	uint64_t left_at; /* 0 while it runs */
	uint32_t pid;
	uint16_t state, flags;
	struct {
		uint64_t duration_ns, count;
	} brief[BPF_WAIT_STATES];
};
