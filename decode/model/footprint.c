/*
 * A bound on what the model keeps. Compression lets a small file describe billions of processes
 * or stacks, which would exhaust memory and then the 32-bit ids.
 */
#include "decode/model/parts.h"

#include <inttypes.h>

enum {
	FREE_MIB = 256,
	BYTES_PER_STORED_BYTE = 512,
	/* Leaves room in 32 bits for inlined frames, which are added at the end. */
	MOST_ITEMS = 1 << 29,
	INDEX_BYTES_PER_ITEM = 3 * sizeof(struct table_slot),
};

static void add_items(struct footprint *sum, size_t count, size_t item_size)
{
	sum->items += count;
	sum->bytes += (uint64_t)count * (item_size + INDEX_BYTES_PER_ITEM);
}

#define ADD_VEC(sum, vec) add_items(sum, (vec).count, sizeof(*(vec).items))

/* Everything that grows with the records and is not written out at once. */
static struct footprint measure(const struct model *model, struct footprint own)
{
	struct footprint sum = { .bytes = own.bytes + model->tasks.arena.size +
					  model->tasks.spaces.nodes.size + model->dsos.text.size +
					  model->stacks.named.text.size };

	add_items(&sum, own.items, 0);
	ADD_VEC(&sum, model->events.list);
	ADD_VEC(&sum, model->stacks.named.sites);
	ADD_VEC(&sum, model->stacks.named.levels);
	add_items(&sum, model->tasks.processes.count, sizeof(struct process *));
	ADD_VEC(&sum, model->tasks.threads);
	ADD_VEC(&sum, model->tasks.tasks);
	ADD_VEC(&sum, model->dsos.list);
	ADD_VEC(&sum, model->stacks.locations);
	ADD_VEC(&sum, model->stacks.nodes);
	ADD_VEC(&sum, model->chain_repair.of_node);
	ADD_VEC(&sum, model->profile.entries);
	ADD_VEC(&sum, model->streams.list);
	ADD_VEC(&sum, model->streams.summaries);
	ADD_VEC(&sum, model->readings.summaries);
	ADD_VEC(&sum, model->counts.awaiting_round);
	ADD_VEC(&sum, model->counts.summaries);
	ADD_VEC(&sum, model->throttles.latest);
	ADD_VEC(&sum, model->throttles.summaries);
	ADD_VEC(&sum, model->waits.tids.list);
	ADD_VEC(&sum, model->waits.cpus);
	ADD_VEC(&sum, model->waits.gaps);
	ADD_VEC(&sum, model->spans.open);
	ADD_VEC(&sum, model->spans.names.list);
	ADD_VEC(&sum, model->spans.names.syscalls);
	add_items(&sum, model->spans.unconfirmed_count, sizeof(struct closed_span));
	return sum;
}

static bool is_in_proportion(struct footprint sum, uint64_t stored, struct error *err)
{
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

bool model_can_go_on(const struct model *model, struct footprint own, uint64_t bytes_read,
		     struct error *err)
{
	const char *path = model->options->path;

	if (!is_in_proportion(measure(model, own), bytes_read, err))
		return fail_in(err, "%s", strcmp(path, "-") ? path : "standard input");
	return db_loader_is_sound(model->loader, err);
}
