#include "formats/db/row_queue.h"

#include <pthread.h>
#include <string.h>

enum {
	BLOCKS = 16,
	BLOCK_BYTES = KIB(64),
	CACHE_LINE = 64,
	PREFETCH_BYTES = 8 * CACHE_LINE,
	MOST_QUEUED_BYTES = KIB(8),
	/* In place of a row's count. Its bytes then follow, and `nulls` is their number. */
	HOLDS_BLOB = DB_ROW_MOST_COLUMNS + 1,
	HOLDS_TEXT,
};

/* In a block, each one ends after the values that it has. */
struct queued_row {
	struct page_tree *tree;
	uint64_t id;
	struct db_row row;
};

#define VALUES_AT offsetof(struct queued_row, row.values)

struct block {
	size_t used;
	uint8_t bytes[BLOCK_BYTES + sizeof(struct queued_row) + MOST_QUEUED_BYTES + PREFETCH_BYTES];
};

struct row_queue {
	struct block *open; /* the caller's alone */
	struct workers *workers;
	struct block blocks[BLOCKS];

	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t closed, written; /* counts of blocks */
	bool is_writing, has_task;
};

static size_t size_of(const struct queued_row *queued)
{
	const size_t words = queued->row.count < HOLDS_BLOB
				     ? queued->row.count
				     : (queued->row.nulls + sizeof(int64_t) - 1) / sizeof(int64_t);

	return VALUES_AT + words * sizeof(int64_t);
}

/* With the lock held. */
static void write_next(struct row_queue *queue)
{
	const struct block *block = &queue->blocks[queue->written % BLOCKS];

	queue->is_writing = true;
	pthread_mutex_unlock(&queue->lock);
	for (size_t at = 0; at < block->used;) {
		const struct queued_row *queued = (const struct queued_row *)(block->bytes + at);

		__builtin_prefetch(block->bytes + at + PREFETCH_BYTES);
		if (LIKELY(queued->row.count < HOLDS_BLOB))
			page_tree_add_row(queued->tree, queued->id, &queued->row);
		else
			page_tree_add_bytes(queued->tree, queued->id, block->bytes + at + VALUES_AT,
					    queued->row.nulls, queued->row.count == HOLDS_TEXT);
		at += size_of(queued);
	}
	pthread_mutex_lock(&queue->lock);
	queue->is_writing = false;
	queue->written++;
	pthread_cond_signal(&queue->changed);
}

static void write_behind(void *argument)
{
	struct row_queue *queue = argument;

	pthread_mutex_lock(&queue->lock);
	while (!queue->is_writing && queue->written < queue->closed)
		write_next(queue);
	queue->has_task = false;
	pthread_mutex_unlock(&queue->lock);
}

static void close_block(struct row_queue *queue, size_t most_waiting)
{
	pthread_mutex_lock(&queue->lock);
	queue->closed++;
	while (queue->closed - queue->written > most_waiting) {
		if (queue->is_writing)
			pthread_cond_wait(&queue->changed, &queue->lock);
		else
			write_next(queue);
	}
	/* Not for every block: waking a thread costs as much as a hundred rows. */
	if (!queue->has_task && queue->closed - queue->written >= BLOCKS / 4) {
		queue->has_task = true;
		workers_submit(queue->workers, write_behind, queue);
	}
	queue->open = &queue->blocks[queue->closed % BLOCKS];
	pthread_mutex_unlock(&queue->lock);
	queue->open->used = 0;
}

void row_queue_add(struct row_queue *queue, struct page_tree *tree, uint64_t id,
		   const struct db_row *row)
{
	struct block *block = queue->open;
	struct queued_row *queued = (struct queued_row *)(block->bytes + block->used);

	__builtin_prefetch(block->bytes + block->used + PREFETCH_BYTES, 1);
	queued->tree = tree;
	queued->id = id;
	queued->row.count = row->count;
	queued->row.nulls = row->nulls;
	for (uint32_t i = 0; i < row->count; i++)
		queued->row.values[i] = row->values[i];
	block->used += VALUES_AT + row->count * sizeof(int64_t);
	if (UNLIKELY(block->used >= BLOCK_BYTES))
		close_block(queue, BLOCKS - 1);
}

void row_queue_add_bytes(struct row_queue *queue, struct page_tree *tree, uint64_t id,
			 const void *bytes, size_t size, bool is_text)
{
	if (UNLIKELY(!size || size > MOST_QUEUED_BYTES)) {
		row_queue_drain(queue);
		page_tree_add_bytes(tree, id, bytes, size, is_text);
		return;
	}
	struct block *block = queue->open;
	struct queued_row *queued = (struct queued_row *)(block->bytes + block->used);

	queued->tree = tree;
	queued->id = id;
	queued->row.count = is_text ? HOLDS_TEXT : HOLDS_BLOB;
	queued->row.nulls = (uint32_t)size;
	memcpy(block->bytes + block->used + VALUES_AT, bytes, size);
	block->used += size_of(queued);
	if (UNLIKELY(block->used >= BLOCK_BYTES))
		close_block(queue, BLOCKS - 1);
}

void row_queue_drain(struct row_queue *queue)
{
	close_block(queue, 0);
}

struct row_queue *row_queue_new(struct workers *workers)
{
	struct row_queue *queue = xcalloc(1, sizeof(*queue));

	queue->open = queue->blocks;
	queue->workers = workers;
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->changed, NULL);
	return queue;
}

void row_queue_free(struct row_queue *queue)
{
	if (!queue)
		return;
	pthread_cond_destroy(&queue->changed);
	pthread_mutex_destroy(&queue->lock);
	free(queue);
}
