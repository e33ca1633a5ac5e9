/* One progress bar for all inputs, on standard error when that is a terminal. Thread-safe. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct progress {
	pthread_mutex_t lock;
	bool is_wanted, is_drawn;
	uint64_t inputs, started, unsized;
	uint64_t done, total;
	uint64_t next_draw_ns;
};

/* One input's share. Set `whole`; zero the rest. */
struct progress_part {
	struct progress *whole;
	bool is_started;
	uint64_t done;
};

void progress_start(struct progress *progress, uint64_t inputs);
/* `part` is a struct progress_part. A `total` of 0 is unknown. */
void progress_update(void *part, uint64_t done, uint64_t total);
/* Wipes the bar. */
void progress_end(struct progress *progress);

/* A download_listener, for when standard error is a terminal. */
void progress_of_download(const char *name, uint64_t done, uint64_t total);
