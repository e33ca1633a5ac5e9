/*
 * Hands bulk rows to a worker, which encodes and writes them in order. When the workers are busy
 * and the queue is full, the caller writes for itself. One thread at a time may call these.
 */
#pragma once

#include "base/workers.h"
#include "formats/db/pages.h"

struct row_queue;

struct row_queue *row_queue_new(struct workers *workers);
/* Only once the workers are finished or stopped. */
void row_queue_free(struct row_queue *queue);

void row_queue_add(struct row_queue *queue, struct page_tree *tree, uint64_t id,
		   const struct db_row *row);
void row_queue_add_bytes(struct row_queue *queue, struct page_tree *tree, uint64_t id,
			 const void *bytes, size_t size, bool is_text);
/* Returns with every row written, and the trees free to use until the next add. */
void row_queue_drain(struct row_queue *queue);
