/*
 * Threads that copy rings to the output. Each polls its rings' events and one descriptor that
 * tells it to stop. Only that descriptor ends a thread, and only events are counted as live.
 */
#pragma once

#include "record/batch.h"
#include "record/output.h"

struct readers;

/* At most one thread for each ring. NULL on failure. */
struct readers *readers_start(struct counters *counters, struct rings *rings, struct output *output,
			      struct binaries *binaries, size_t threads, int compression_level,
			      struct error *err);

/* Becomes readable when no event is left alive, or when the output has failed. */
int readers_alert_fd(const struct readers *readers);
bool readers_have_failed(const struct readers *readers);

/* Drains every ring once more, ends the threads and frees them. */
void readers_stop(struct readers *readers);
