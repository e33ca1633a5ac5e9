/* What the exports with a time axis share: one recording's threads, samples and marks. */
#pragma once

#include "analyze/export/job.h"
#include "analyze/export/timeline/exports.h"
#include "analyze/select/stack_set.h"

struct timeline_thread {
	int64_t pid, tid, process_id;
	int64_t start_ts; /* 0 if it is older than the recording */
	const char *name, *process_name;
};

struct timeline {
	struct export_job *job;
	struct stack_set set;
	VEC(struct timeline_thread)
	threads; /* the first stands for a thread that is not recorded */
	struct table thread_by_id;
	int64_t start_ts, end_ts; /* of what is exported */
	int64_t wall_offset_ns;	  /* 0 if unknown */
	struct text out;
};

/* Chooses the event. Start with a zeroed one, and always free it. */
bool timeline_open(struct timeline *timeline, struct export_job *job, enum frame_detail detail,
		   struct error *err);
void timeline_free(struct timeline *timeline);

/* The position in `threads` of the id in that column. */
uint32_t timeline_thread(const struct timeline *timeline, sqlite3_stmt *row, int column);
/* The node of the stack id in that column; 0 for NULL. */
bool timeline_node(struct timeline *timeline, sqlite3_stmt *row, int column, uint32_t *node,
		   struct error *err);
/* Writes `out` once it is long, but for its last byte, at which the JSON writer looks. */
bool timeline_write_some(struct timeline *timeline, struct error *err);

enum sample_column {
	SAMPLE_THREAD_ID,
	SAMPLE_TS,
	SAMPLE_STACK_ID,
	SAMPLE_WEIGHT,
	SAMPLE_CPU,
	SAMPLE_IS_STRETCH, /* a stretch of time that begins at ts */
};

sqlite3_stmt *timeline_samples(struct timeline *timeline, const char *order, struct error *err);

enum mark_column {
	MARK_THREAD_ID, /* -1 for the whole recording */
	MARK_KIND,
	MARK_NAME,
	MARK_START_TS,
	MARK_END_TS, /* NULL for an instant */
	MARK_STACK_ID,
	MARK_FIRST_DETAIL, /* this and the rest are shown under their own names, unless NULL */
};

/* Spans, states, throttles, losses and findings: by thread, then by start, outer ones first. */
sqlite3_stmt *timeline_marks(struct timeline *timeline, bool has_waits, struct error *err);
