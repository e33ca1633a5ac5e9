#include "decode/perf/order/sorter.h"

#include "base/file.h"
#include "base/text.h"
#include "base/vec.h"

#include <errno.h>

enum {
	CHUNK_SIZE = KIB(128),
	ALIGNMENT = 8,
};

/* Items in arrival order; or a window on the scratch file. */
struct chunk {
	struct chunk *next_spare;
	size_t used, capacity;
	size_t runs; /* that have items here; it is reused at 0 */
	_Alignas(ALIGNMENT) uint8_t bytes[];
};

/* Items of rising time. A run in memory lies within one chunk. */
struct run {
	uint64_t time; /* of the item at `at` */
	uint64_t serial;
	struct chunk *chunk;
	size_t at, end;
	uint64_t file_at, file_end; /* what is not in the chunk yet */
};

struct heap {
	VEC(struct run) runs;
};

struct sorter {
	struct heap in_memory, on_disk;
	struct heap *taken_from; /* its top still holds the item last given out */
	struct chunk *filling, *spare;
	size_t open_run_start; /* in `filling`; that run is in no heap yet */
	uint64_t last_time, serial;
	size_t held, budget;
	int scratch;
	uint64_t scratch_size;
};

static size_t footprint(size_t size)
{
	return sizeof(struct sorter_item) + (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static struct sorter_item *item_at(struct chunk *chunk, size_t at)
{
	return (struct sorter_item *)(chunk->bytes + at);
}

static bool precedes(const struct run *a, const struct run *b)
{
	return a->time < b->time || (a->time == b->time && a->serial < b->serial);
}

static void heap_push(struct heap *heap, struct run run)
{
	size_t i = heap->runs.count;

	vec_push(&heap->runs, run);
	for (; i && precedes(&run, &heap->runs.items[(i - 1) / 2]); i = (i - 1) / 2)
		heap->runs.items[i] = heap->runs.items[(i - 1) / 2];
	heap->runs.items[i] = run;
}

static void heap_sink_top(struct heap *heap)
{
	struct run *runs = heap->runs.items;

	for (size_t i = 0, child; (child = 2 * i + 1) < heap->runs.count; i = child) {
		if (child + 1 < heap->runs.count && precedes(&runs[child + 1], &runs[child]))
			child++;
		if (!precedes(&runs[child], &runs[i]))
			break;
		const struct run sunk = runs[i];

		runs[i] = runs[child];
		runs[child] = sunk;
	}
}

static struct chunk *resize_chunk(struct chunk *chunk, size_t capacity)
{
	chunk = xreallocarray(chunk, 1, sizeof(*chunk) + capacity);
	chunk->capacity = capacity;
	return chunk;
}

static void release_chunk(struct sorter *sorter, struct chunk *chunk)
{
	if (--chunk->runs)
		return;
	sorter->held -= chunk->capacity;
	chunk->next_spare = sorter->spare;
	sorter->spare = chunk;
}

static void close_open_run(struct sorter *sorter)
{
	struct chunk *chunk = sorter->filling;

	if (!chunk || sorter->open_run_start == chunk->used)
		return;
	chunk->runs++;
	heap_push(&sorter->in_memory,
		  (struct run){ .time = item_at(chunk, sorter->open_run_start)->time,
				.serial = sorter->serial++,
				.chunk = chunk,
				.at = sorter->open_run_start,
				.end = chunk->used });
	sorter->open_run_start = chunk->used;
}

static bool holds_whole_item(const struct run *run)
{
	const size_t left = run->end - run->at;

	return left >= sizeof(struct sorter_item) &&
	       left >= footprint(item_at(run->chunk, run->at)->size);
}

/* Reads on until the next item is whole in the run's window. */
static bool refill(const struct sorter *sorter, struct run *run, struct error *err)
{
	while (!holds_whole_item(run) && run->file_at < run->file_end) {
		run->end -= run->at;
		memmove(run->chunk->bytes, run->chunk->bytes + run->at, run->end);
		run->at = 0;
		if (run->end == run->chunk->capacity)
			run->chunk = resize_chunk(run->chunk, run->end * 2);
		const size_t size =
			MIN(run->chunk->capacity - run->end, run->file_end - run->file_at);

		errno = EIO;
		if (file_read_at(sorter->scratch, run->chunk->bytes + run->end, size,
				 run->file_at) != (ssize_t)size)
			return fail_errno(err, "cannot read back the scratch file");
		run->file_at += size;
		run->end += size;
	}
	return true;
}

/* Steps past the item that was last given out. */
static bool advance(struct sorter *sorter, struct error *err)
{
	struct heap *heap = sorter->taken_from;

	if (!heap)
		return true;
	struct run *run = heap->runs.items;

	sorter->taken_from = NULL;
	run->at += footprint(item_at(run->chunk, run->at)->size);
	if (heap == &sorter->on_disk && !refill(sorter, run, err))
		return false;
	if (run->at < run->end) {
		run->time = item_at(run->chunk, run->at)->time;
	} else {
		if (heap == &sorter->on_disk)
			free(run->chunk);
		else
			release_chunk(sorter, run->chunk);
		*run = heap->runs.items[--heap->runs.count];
	}
	heap_sink_top(heap);
	return true;
}

static bool write_out(struct sorter *sorter, struct text *buffer, struct error *err)
{
	if (!file_write_at(sorter->scratch, buffer->chars, buffer->length, sorter->scratch_size))
		return file_blame_scratch(err);
	sorter->scratch_size += buffer->length;
	text_clear(buffer);
	return true;
}

/* Merges all that is in memory into one run of the scratch file. */
static bool spill(struct sorter *sorter, struct error *err)
{
	AUTO(text_free) struct text buffer = { 0 };
	struct run run = { .serial = sorter->serial++, .file_at = sorter->scratch_size };

	if (sorter->scratch < 0)
		sorter->scratch = file_open_scratch(err);
	if (sorter->scratch < 0)
		return false;
	while (sorter->in_memory.runs.count) {
		const struct run *top = sorter->in_memory.runs.items;
		const struct sorter_item *item = item_at(top->chunk, top->at);

		if (sorter->scratch_size == run.file_at && !buffer.length)
			run.time = item->time;
		text_add_bytes(&buffer, item, footprint(item->size));
		sorter->taken_from = &sorter->in_memory;
		if (!advance(sorter, err) ||
		    (buffer.length >= CHUNK_SIZE && !write_out(sorter, &buffer, err)))
			return false;
	}
	if (!write_out(sorter, &buffer, err))
		return false;
	run.file_end = sorter->scratch_size;
	run.chunk = resize_chunk(NULL, CHUNK_SIZE);
	const bool is_read = refill(sorter, &run, err);

	heap_push(&sorter->on_disk, run);
	return is_read;
}

static bool start_chunk(struct sorter *sorter, size_t needed, struct error *err)
{
	close_open_run(sorter);
	if (sorter->filling)
		release_chunk(sorter, sorter->filling);
	sorter->filling = NULL;
	if (sorter->held >= sorter->budget && sorter->in_memory.runs.count && !spill(sorter, err))
		return false;

	struct chunk *chunk = sorter->spare;

	if (chunk)
		sorter->spare = chunk->next_spare;
	needed = MAX(needed, (size_t)CHUNK_SIZE);
	if (!chunk || chunk->capacity != needed)
		chunk = resize_chunk(chunk, needed);
	chunk->used = 0;
	chunk->runs = 1; /* until it is full */
	sorter->held += chunk->capacity;
	sorter->filling = chunk;
	sorter->open_run_start = 0;
	return true;
}

void *sorter_add(struct sorter *sorter, uint64_t time, size_t size, struct error *err)
{
	const size_t needed = footprint(size);

	if (UNLIKELY(sorter->taken_from) && !advance(sorter, err))
		return NULL;
	if (UNLIKELY(!sorter->filling ||
		     needed > sorter->filling->capacity - sorter->filling->used) &&
	    !start_chunk(sorter, needed, err))
		return NULL;
	if (UNLIKELY(time < sorter->last_time))
		close_open_run(sorter);

	struct sorter_item *item = item_at(sorter->filling, sorter->filling->used);

	sorter->filling->used += needed;
	sorter->last_time = time;
	/* The padding may go to the scratch file. */
	memset((uint8_t *)item + needed - ALIGNMENT, 0, ALIGNMENT);
	item->time = time;
	item->size = size;
	return item->bytes;
}

bool sorter_take(struct sorter *sorter, uint64_t limit, const struct sorter_item **item,
		 struct error *err)
{
	struct heap *heap = &sorter->in_memory;

	*item = NULL;
	if (!advance(sorter, err))
		return false;
	close_open_run(sorter);
	if (UNLIKELY(sorter->on_disk.runs.count) &&
	    (!heap->runs.count || precedes(sorter->on_disk.runs.items, heap->runs.items)))
		heap = &sorter->on_disk;
	if (heap->runs.count && heap->runs.items->time <= limit) {
		*item = item_at(heap->runs.items->chunk, heap->runs.items->at);
		sorter->taken_from = heap;
	}
	return true;
}

size_t sorter_memory_held(const struct sorter *sorter)
{
	return sorter->held;
}

struct sorter *sorter_new(size_t memory_budget)
{
	struct sorter *sorter = xcalloc(1, sizeof(*sorter));

	sorter->budget = memory_budget;
	sorter->scratch = -1;
	return sorter;
}

void sorter_free(struct sorter *sorter)
{
	if (!sorter)
		return;
	vec_each(run, &sorter->in_memory.runs)
		release_chunk(sorter, run->chunk);
	if (sorter->filling)
		release_chunk(sorter, sorter->filling);
	vec_each(run, &sorter->on_disk.runs)
		free(run->chunk);
	for (struct chunk *next; sorter->spare; sorter->spare = next) {
		next = sorter->spare->next_spare;
		free(sorter->spare);
	}
	vec_free(&sorter->in_memory.runs);
	vec_free(&sorter->on_disk.runs);
	close_at_scope_end(&sorter->scratch);
	free(sorter);
}
