#include "decode/model/counters/losses.h"

static struct ring_loss *find_ring(const struct losses *losses, uint32_t ring)
{
	const uint32_t id = table_get(&losses->ring_index, KEY(ring, 0));

	return id ? &losses->rings.items[id - 1] : NULL;
}

/* `stream` is 0 when it is unknown. */
static struct ring_loss *ring_of(struct losses *losses, uint32_t stream)
{
	const uint32_t ring = stream ? stream_ring(losses->streams, stream) : NO_RING;
	struct ring_loss *found = find_ring(losses, ring);

	if (found)
		return found;
	found = vec_add(&losses->rings);
	found->ring = ring;
	found->cpu = ring == NO_RING ? NO_CPU : stream_cpu(losses->streams, stream);
	table_put(&losses->ring_index, KEY(ring, 0), (uint32_t)losses->rings.count);
	return found;
}

static void account(struct losses *losses, enum loss_kind kind, uint32_t stream_id, uint64_t count)
{
	if (kind == LOSS_RING) {
		struct ring_loss *ring = ring_of(losses, stream_id);

		ring->in_ring += count;
		ring->reports++;
		losses->reports++;
		return;
	}
	struct stream *stream = stream_at(losses->streams, stream_id);

	if (kind == LOSS_HARDWARE) {
		ring_of(losses, stream_id)->in_hardware += count;
		stream->discards++;
	} else if (kind == LOSS_SUMMARY) {
		/* Without ids, the totals of all of an event's counters land on one stream. */
		stream->lost_total = stream->has_kernel_id ? MAX(stream->lost_total, count)
							   : stream->lost_total + count;
		stream->has_lost_total = true;
	}
}

void losses_add(struct losses *losses, const struct loss *loss)
{
	account(losses, loss->kind, loss->stream, loss->count);
	if (loss->kind == LOSS_SUMMARY && !loss->count)
		return; /* it says that nothing was lost */
	const uint32_t event_id =
		loss->stream ? stream_at(losses->streams, loss->stream)->event + 1 : 0;

	db_append(losses->loader, _loss, .id = DB_INT(++losses->rows),
		  .recording_id = DB_INT(RECORDING_ID), .kind = DB_INT(loss->kind),
		  .event_id = DB_ID(event_id), .cpu = DB_CPU(loss->cpu), .ts = DB_TIME(loss->time),
		  .count = DB_INT(loss->count), .stream_id = DB_ID(loss->stream));
}

uint64_t losses_epoch(const struct losses *losses, uint32_t stream_id)
{
	const struct stream *stream = stream_at(losses->streams, stream_id);
	const uint64_t discards = stream_at(losses->streams, stream->shared)->discards;

	if (LIKELY(!losses->reports))
		return discards;
	const uint32_t ring = stream_ring(losses->streams, stream_id);

	if (ring == NO_RING)
		return discards + losses->reports;
	const struct ring_loss *own = find_ring(losses, ring);
	const struct ring_loss *unplaced = find_ring(losses, NO_RING);

	return discards + (own ? own->reports : 0) + (unplaced ? unplaced->reports : 0);
}

/* A loss in an unknown buffer may be the same as one in any other, so all become one. */
static void merge_rings(struct losses *losses)
{
	struct ring_loss all = { .ring = NO_RING, .cpu = NO_CPU };

	vec_each(ring, &losses->rings) {
		all.in_ring += ring->in_ring;
		all.in_totals += ring->in_totals;
		all.in_hardware += ring->in_hardware;
		all.has_totals |= ring->has_totals;
	}
	losses->rings.count = 0;
	vec_push(&losses->rings, all);
}

void losses_store(struct losses *losses)
{
	vec_each(stream, &losses->streams->list) {
		if (!stream->lost_total)
			continue;
		struct ring_loss *ring = ring_of(losses, ID_OF(stream, &losses->streams->list));

		ring->in_totals += stream->lost_total;
		ring->has_totals = true;
	}
	if (find_ring(losses, NO_RING))
		merge_rings(losses);
	vec_each(ring, &losses->rings)
		db_insert(losses->loader, _loss_summary, .recording_id = DB_INT(RECORDING_ID),
			  .ring = DB_INT_IF(ring->ring != NO_RING, ring->ring),
			  .cpu = DB_CPU(ring->cpu), .in_ring = DB_INT(ring->in_ring),
			  .in_totals = DB_INT_IF(ring->has_totals, ring->in_totals),
			  .in_hardware = DB_INT(ring->in_hardware));
}

void losses_free(struct losses *losses)
{
	vec_free(&losses->rings);
	table_free(&losses->ring_index);
}
