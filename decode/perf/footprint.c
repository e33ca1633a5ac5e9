#include "decode/perf/footprint.h"

#include <inttypes.h>

enum {
	FREE_MIB = 256,
	BYTES_PER_STORED_BYTE = 512,
	/* Leaves room in 32 bits for inlined frames, which are added at the end. */
	MOST_ITEMS = 1 << 29,
	INDEX_BYTES_PER_ITEM = 3 * sizeof(struct table_slot),
};

struct footprint {
	uint64_t items, bytes;
};

static void add_items(struct footprint *sum, size_t count, size_t item_size)
{
	sum->items += count;
	sum->bytes += (uint64_t)count * (item_size + INDEX_BYTES_PER_ITEM);
}

#define ADD_VEC(sum, vec) add_items(sum, (vec).count, sizeof(*(vec).items))

/* Everything that grows with the records and is not written out at once. */
static struct footprint measure(const struct decoder *d)
{
	struct footprint sum = { .bytes = d->tasks.arena.size + d->tasks.spaces.nodes.size +
					  d->dsos.text.size + d->details.paths.size };

	add_items(&sum, d->tasks.processes.count, sizeof(struct process *));
	ADD_VEC(&sum, d->tasks.threads);
	ADD_VEC(&sum, d->tasks.tasks);
	ADD_VEC(&sum, d->dsos.list);
	ADD_VEC(&sum, d->stacks.locations);
	ADD_VEC(&sum, d->stacks.nodes);
	ADD_VEC(&sum, d->profile.entries);
	ADD_VEC(&sum, d->streams.list);
	ADD_VEC(&sum, d->streams.summaries);
	ADD_VEC(&sum, d->readings.summaries);
	ADD_VEC(&sum, d->counters.awaiting_round);
	ADD_VEC(&sum, d->counters.summaries);
	ADD_VEC(&sum, d->throttles.latest);
	ADD_VEC(&sum, d->throttles.summaries);
	ADD_VEC(&sum, d->details.cgroups);
	ADD_VEC(&sum, d->details.data_sources);
	ADD_VEC(&sum, d->details.register_names);
	add_items(&sum, d->off_cpu.thread_of_global_tid.count, 0);
	return sum;
}

bool footprint_check(const struct decoder *decoder, uint64_t stored, struct error *err)
{
	const struct footprint sum = measure(decoder);

	if (sum.items > MOST_ITEMS)
		return fail(err,
			    "it holds more than %d distinct threads, stacks and counters, which is "
			    "pconv's limit; record less at a time",
			    MOST_ITEMS);
	if (sum.bytes > MIB(FREE_MIB) + stored * BYTES_PER_STORED_BYTE)
		return fail(
			err,
			"its first %" PRIu64 " bytes unpack to %" PRIu64
			" MiB of distinct threads, maps and stacks, which is past pconv's limit "
			"and far beyond a real recording",
			stored, (uint64_t)(sum.bytes / MIB(1)));
	return true;
}
