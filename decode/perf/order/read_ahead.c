#include "decode/perf/order/read_ahead.h"

#include "decode/perf/order/time_order.h"

#include <pthread.h>

enum {
	BLOCKS = 16,
	BLOCK_BYTES = KIB(128),
	WORD = sizeof(uint64_t),
	PREFETCH_WORDS = 128,
	CACHE_LINE_WORDS = 8,
};

struct block {
	VEC(uint64_t) words; /* each struct perf_record, then its body */
	enum perf_next end;  /* what follows its records */
	uint64_t done, total;
};

struct read_ahead {
	/* The caller's alone. */
	struct workers *workers;
	const struct block *current;
	const uint64_t *at, *end;

	/* Of whoever is filling. The error comes first, to keep the rest off the caller's cache
	 * line. */
	struct error err;
	struct perf_reader *reader;
	struct order *order;
	struct block blocks[BLOCKS];

	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t filled, taken; /* counts of blocks; the last one taken is in use */
	bool is_filling, has_task;
	bool is_halted; /* the newest block ended in something other than more records */
};

static size_t words_of(const struct perf_record *record)
{
	return (sizeof(*record) + record->size + WORD - 1) / WORD;
}

/* `may_change_info` when the caller is the one filling, and so is not decoding. */
static void fill(struct read_ahead *ahead, struct block *block, bool may_change_info)
{
	struct perf_record record;

	block->words.count = 0;
	vec_reserve(&block->words, 2 * BLOCK_BYTES / WORD);
	perf_reader_allow_info_change(ahead->reader, may_change_info);
	while ((block->end = order_next(ahead->order, &record, &ahead->err)) == PERF_NEXT_RECORD) {
		const size_t at = block->words.count;

		block->words.count += words_of(&record);
		vec_reserve(&block->words, block->words.count + 2 * PREFETCH_WORDS);
		memcpy(block->words.items + at, &record, sizeof(record));
		if (record.size)
			memcpy(block->words.items + at + sizeof(record) / WORD, record.body,
			       record.size);
		if (block->words.count >= BLOCK_BYTES / WORD)
			break;
		if (may_change_info)
			perf_reader_allow_info_change(ahead->reader, may_change_info = false);
	}
	perf_reader_progress(ahead->reader, &block->done, &block->total);
}

/* With the lock held. */
static void fill_next(struct read_ahead *ahead, bool may_change_info)
{
	struct block *block = &ahead->blocks[ahead->filled % BLOCKS];

	ahead->is_filling = true;
	pthread_mutex_unlock(&ahead->lock);
	fill(ahead, block, may_change_info);
	pthread_mutex_lock(&ahead->lock);
	ahead->is_filling = false;
	ahead->is_halted |= block->end != PERF_NEXT_RECORD;
	ahead->filled++;
	pthread_cond_signal(&ahead->changed);
}

static void fill_ahead(void *argument)
{
	struct read_ahead *ahead = argument;

	pthread_mutex_lock(&ahead->lock);
	while (!ahead->is_halted && !ahead->is_filling && ahead->filled - ahead->taken + 1 < BLOCKS)
		fill_next(ahead, false);
	ahead->has_task = false;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
}

static void take_block(struct read_ahead *ahead)
{
	pthread_mutex_lock(&ahead->lock);
	while (ahead->taken == ahead->filled && ahead->is_filling)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	if (ahead->taken == ahead->filled) {
		ahead->is_halted = false;
		fill_next(ahead, true);
	}
	ahead->current = &ahead->blocks[ahead->taken++ % BLOCKS];
	if (!ahead->has_task && !ahead->is_halted && ahead->filled - ahead->taken < BLOCKS / 2) {
		ahead->has_task = true;
		workers_submit(ahead->workers, fill_ahead, ahead);
	}
	pthread_mutex_unlock(&ahead->lock);
	ahead->at = ahead->current->words.items;
	ahead->end = ahead->at + ahead->current->words.count;
}

enum perf_next read_ahead_next(struct read_ahead *ahead, struct perf_record *record,
			       struct error *err)
{
	if (!ahead->workers)
		return order_next(ahead->order, record, err);
	while (UNLIKELY(ahead->at == ahead->end)) {
		const enum perf_next end = ahead->current ? ahead->current->end : PERF_NEXT_RECORD;

		if (end == PERF_NEXT_ERROR)
			*err = ahead->err;
		if (end == PERF_NEXT_ERROR || end == PERF_NEXT_END)
			return end;
		take_block(ahead);
	}
	memcpy(record, ahead->at, sizeof(*record));
	record->body = (const uint8_t *)ahead->at + sizeof(*record);
	/* Another core wrote the block. Long records are stack copies, of which little is read. */
	for (size_t i = 0; i < MIN(words_of(record), (size_t)PREFETCH_WORDS); i += CACHE_LINE_WORDS)
		__builtin_prefetch(ahead->at + PREFETCH_WORDS + i);
	ahead->at += words_of(record);
	return PERF_NEXT_RECORD;
}

void read_ahead_progress(const struct read_ahead *ahead, uint64_t *done, uint64_t *total)
{
	if (!ahead->current) {
		perf_reader_progress(ahead->reader, done, total);
		return;
	}
	*done = ahead->current->done;
	*total = ahead->current->total;
}

struct read_ahead *read_ahead_new(struct perf_reader *reader, struct workers *workers)
{
	struct read_ahead *ahead = xcalloc(1, sizeof(*ahead));

	ahead->reader = reader;
	ahead->workers = workers;
	ahead->order = order_new(reader);
	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	return ahead;
}

void read_ahead_free(struct read_ahead *ahead)
{
	pthread_mutex_lock(&ahead->lock);
	ahead->is_halted = true;
	if (ahead->has_task && workers_withdraw(ahead->workers, ahead))
		ahead->has_task = false;
	while (ahead->has_task)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	pthread_mutex_unlock(&ahead->lock);

	for (size_t i = 0; i < BLOCKS; i++)
		vec_free(&ahead->blocks[i].words);
	order_free(ahead->order);
	pthread_cond_destroy(&ahead->changed);
	pthread_mutex_destroy(&ahead->lock);
	free(ahead);
}
