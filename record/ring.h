/* The kernel's ring buffers: one for each CPU, shared by all the events on it. */
#pragma once

#include "record/events/descriptors.h"

#include <sys/uio.h>

struct ring_totals {
	uint64_t samples, throttles;
	uint64_t overflowed; /* by LOST records */
	uint64_t discarded;  /* by the hardware */
};

struct ring {
	struct perf_event_mmap_page *header; /* NULL where the CPU has no event */
	const uint8_t *data;
	size_t size;
	int fd;		    /* of the event that it was mapped from, while they are being joined */
	bool has_build_ids; /* the kernel was asked for them */
	struct ring_totals totals;
};

/* Indexed by a counter's `ring`. */
struct rings {
	struct ring *items;
	size_t count, capacity;
};

/* The value of -m, pages or a size such as 4M, as a power of two in bytes. */
bool rings_parse_size(const char *text, size_t *size, struct error *err);
/* A `size` of 0 picks one that suits the events and the limit on locked memory. */
bool rings_open(struct rings *rings, const struct counters *counters, size_t size,
		struct error *err);
void rings_close(struct rings *rings);

/* The whole records that are waiting, in two parts where they wrap. False if there are none. */
bool ring_peek(const struct ring *ring, struct iovec parts[2]);
/* Gives the room of that many bytes back to the kernel. */
void ring_consume(struct ring *ring, size_t size);
