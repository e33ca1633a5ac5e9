/*
 * What the scheduler did, kept until the recording has ended. Only then is it known what was lost,
 * when recording began and whom each tracepoint meant. A long journal goes to a scratch file.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "decode/model/facts.h"

enum entry_kind {
	ENTRY_LEAVES,
	ENTRY_ARRIVES,
	ENTRY_HANDS_OVER, /* the task leaves, and `other` arrives */
	ENTRY_WAKES,	  /* the task, or an interrupt on its CPU, wakes `other` */
	ENTRY_WAITED,	  /* for `duration`, until `time` */
	ENTRY_WAITED_IN_ALL,
};

struct entry {
	uint64_t time, duration;
	uint32_t task, stack; /* either may be 0 */
	union {
		uint32_t other; /* see global_tids.h */
		uint32_t count; /* of the waits in a sum; 0: unknown */
	};
	int32_t cpu;
	uint8_t kind;	 /* enum entry_kind */
	uint8_t leaving; /* enum leaving */
	uint8_t context; /* enum waking_context */
	bool has_exited, has_duration, is_open_start, is_open_end;
	uint8_t padding;
};

/* A zeroed one is empty. */
struct journal {
	VEC(struct entry) recent;
	int scratch;
	uint64_t spilled_chunks;
	bool has_scratch, has_failed;
	struct error failure;
};

void journal_add(struct journal *journal, const struct entry *entry);
/* Visits every entry in order. Also reports a write that failed. */
bool journal_replay(struct journal *journal,
		    void (*visit)(void *context, const struct entry *entry), void *context,
		    struct error *err);
void journal_free(struct journal *journal);
