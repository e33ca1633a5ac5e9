/*
 * The user part of a deferred call chain arrives after its samples. Records wait here, in order,
 * until the sample at the front has its part, so that nothing downstream need look ahead.
 */
#pragma once

#include "formats/perf/read/records.h"

struct deferred_queue {
	struct deferred_entry *front, *back;
	struct deferred_entry *given; /* freed by the next take */
	size_t bytes;
	struct table index; /* KEY(cookie, tid) to 1 + a slot of `chains` */
	VEC(struct perf_words) chains;
	VEC(uint32_t) free_slots;
};

/* Whether the chain ends in a marker and a cookie instead of user addresses. */
static inline bool chain_is_deferred(const struct perf_words *chain)
{
	return chain->count >= 2 && perf_word(chain, chain->count - 2) == CONTEXT_USER_DEFERRED;
}

void deferred_put(struct deferred_queue *queue, const struct perf_info *info,
		  const struct perf_record *record);
/* The front record, unless it must wait. With `is_last_call` nothing waits. */
bool deferred_take(struct deferred_queue *queue, bool is_last_call, struct perf_record *record);
/* For the sample just taken: its user addresses, or NULL if they never came. */
const struct perf_words *deferred_user_part(const struct deferred_queue *queue,
					    const struct perf_sample *sample);
void deferred_free(struct deferred_queue *queue);
