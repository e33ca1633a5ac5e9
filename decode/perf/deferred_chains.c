#include "decode/perf/deferred_chains.h"

/* A task can stay in the kernel for the rest of the recording, so waiting has an end. */
#define MOST_WAITING_BYTES MIB(96)

enum deferred_role {
	ROLE_NONE,
	ROLE_WAITS,
	ROLE_COMPLETES,
};

struct deferred_entry {
	struct deferred_entry *next;
	struct perf_record record;
	struct key key;
	enum deferred_role role;
	uint32_t slot; /* of a chain, plus 1 */
	uint8_t body[];
};

static struct key key_of(uint64_t cookie, const struct perf_origin *origin)
{
	return KEY(cookie, origin->fields & SAMPLE_TID ? origin->tid : 0);
}

static struct key key_of_sample(const struct perf_sample *sample)
{
	return key_of(perf_word(&sample->callchain, sample->callchain.count - 1), &sample->origin);
}

static void classify(struct deferred_queue *queue, const struct perf_info *info,
		     struct deferred_entry *entry)
{
	const struct perf_record *record = &entry->record;
	struct perf_sample sample;
	struct perf_deferred chain;
	struct perf_origin origin;

	if (record->event == PERF_NO_INDEX)
		return;
	if (record->type == RECORD_SAMPLE && perf_parse_sample(info, record, &sample) &&
	    chain_is_deferred(&sample.callchain)) {
		entry->role = ROLE_WAITS;
		entry->key = key_of_sample(&sample);
	} else if (record->type == RECORD_CALLCHAIN_DEFERRED &&
		   perf_parse_deferred(info, record, &chain) &&
		   perf_parse_trailer(info, record, &origin)) {
		entry->role = ROLE_COMPLETES;
		entry->key = key_of(chain.cookie, &origin);
		if (queue->free_slots.count) {
			entry->slot = queue->free_slots.items[--queue->free_slots.count];
			queue->chains.items[entry->slot - 1] = chain.callchain;
		} else {
			vec_push(&queue->chains, chain.callchain);
			entry->slot = (uint32_t)queue->chains.count;
		}
		table_put(&queue->index, entry->key, entry->slot);
	}
}

void deferred_put(struct deferred_queue *queue, const struct perf_info *info,
		  const struct perf_record *record)
{
	struct deferred_entry *entry = xmalloc(sizeof(*entry) + record->size);

	*entry = (struct deferred_entry){ .record = *record };
	entry->record.body = entry->body;
	if (record->size)
		memcpy(entry->body, record->body, record->size);
	classify(queue, info, entry);
	*(queue->front ? &queue->back->next : &queue->front) = entry;
	queue->back = entry;
	queue->bytes += sizeof(*entry) + record->size;
}

bool deferred_take(struct deferred_queue *queue, bool is_last_call, struct perf_record *record)
{
	struct deferred_entry *entry = queue->front;

	free(queue->given);
	queue->given = NULL;
	if (!entry || (entry->role == ROLE_WAITS && !table_get(&queue->index, entry->key) &&
		       !is_last_call && queue->bytes < MOST_WAITING_BYTES))
		return false;
	if (entry->role == ROLE_COMPLETES) {
		/* A duplicate further back may have taken its place. */
		if (table_get(&queue->index, entry->key) == entry->slot)
			table_remove(&queue->index, entry->key);
		vec_push(&queue->free_slots, entry->slot);
	}
	queue->front = entry->next;
	queue->bytes -= sizeof(*entry) + entry->record.size;
	queue->given = entry;
	*record = entry->record;
	return true;
}

const struct perf_words *deferred_user_part(const struct deferred_queue *queue,
					    const struct perf_sample *sample)
{
	const uint32_t slot = table_get(&queue->index, key_of_sample(sample));

	return slot ? &queue->chains.items[slot - 1] : NULL;
}

void deferred_free(struct deferred_queue *queue)
{
	struct perf_record record;

	while (deferred_take(queue, true, &record))
		;
	table_free(&queue->index);
	vec_free(&queue->chains);
	vec_free(&queue->free_slots);
}
