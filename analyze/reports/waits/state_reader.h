/*
 * Reads one recording's thread states backwards in time. The view has no index, so this scans it
 * once, and keeps the rows that it passes for as long as they could be asked for.
 */
#pragma once

#include "base/error.h"
#include "base/table.h"
#include "base/vec.h"

#include <sqlite3.h>

enum state_name {
	STATE_RUNNING,
	STATE_RUNNABLE,
	STATE_SLEEPING,
	STATE_BLOCKED,
	STATE_UNKNOWN,
};

extern const char *const state_names[];

struct state_row {
	int64_t start, end, stack_id;
	uint32_t waker; /* 0 unless it has states too */
	uint8_t state;	/* enum state_name */
	bool is_woken_by_thread, is_woken_by_interrupt;
};

struct state_thread {
	int64_t id, start; /* the start is 0 if it is older than the recording */
	int64_t creator_id;
	VEC(struct state_row) passed; /* the latest first */
	size_t dropped;		      /* from the front of those */
};

/* What the rows that share a profile_id have in common. */
struct state_kind {
	uint32_t thread;
	struct state_row row;
};

/* Threads are numbered by their place in `threads`, from 1. */
struct state_reader {
	sqlite3_stmt *rows;
	bool is_exhausted;
	VEC(struct state_thread) threads;
	VEC(struct state_kind) kinds;
	struct table thread_by_id, kind_by_id;
};

/* For the recording of `thread_id`, and rows that start before `until`. Start with a zeroed one. */
bool state_reader_open(struct state_reader *reader, sqlite3 *db, int64_t thread_id, int64_t until,
		       struct error *err);
/* 0 for one without states. */
uint32_t state_reader_thread(const struct state_reader *reader, int64_t id);
/* The thread's last row to start before `time`, or NULL. The times asked for must not rise. */
const struct state_row *state_reader_before(struct state_reader *reader, uint32_t thread,
					    int64_t time);
void state_reader_free(struct state_reader *reader);
