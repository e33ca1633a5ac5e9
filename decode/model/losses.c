#include "decode/model/losses.h"

#include "decode/perf/order.h"

/* As _loss.kind stores them. */
enum loss_kind {
	LOSS_RING,
	LOSS_HARDWARE,
	LOSS_SUMMARY,
	LOSS_FILTERED,
};

static struct ring_loss *find_ring(const struct losses *losses, uint32_t ring)
{
	const uint32_t id = table_get(&losses->ring_index, KEY(ring, 0));

	return id ? &losses->rings.items[id - 1] : NULL;
}

/* `stream` is 0 when it is unknown. */
static struct ring_loss *ring_of(struct losses *losses, uint32_t stream)
{
	const uint32_t ring = stream ? stream_ring(losses->streams, stream) : PERF_NO_INDEX;
	struct ring_loss *found = find_ring(losses, ring);

	if (found)
		return found;
	found = vec_add(&losses->rings);
	found->ring = ring;
	found->cpu = ring == PERF_NO_INDEX ? NO_CPU : stream_cpu(losses->streams, stream);
	table_put(&losses->ring_index, KEY(ring, 0), (uint32_t)losses->rings.count);
	return found;
}

static enum loss_kind kind_of(const struct perf_info *info, const struct perf_record *record,
			      const struct perf_origin *origin)
{
	if (record->type == RECORD_LOST)
		return LOSS_RING;
	if (record->misc & MISC_LOST_SAMPLES_FILTERED)
		return LOSS_FILTERED;
	/* A recorder leaves its own record's trailer blank but for the id. */
	if (origin->fields & SAMPLE_TIME)
		return origin->time ? LOSS_HARDWARE : LOSS_SUMMARY;
	const bool names_task = origin->fields & SAMPLE_TID && origin->tid > 0;
	const struct perf_attr *attr = &info->events.items[record->event].attr;

	return attr->read_format & FORMAT_LOST && !names_task ? LOSS_SUMMARY : LOSS_HARDWARE;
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

/* 0 for a LOST record of no known event: its loss counts all the same. */
static uint32_t reporter_of(struct streams *streams, const struct perf_record *record,
			    const struct perf_origin *origin, const struct perf_lost *lost)
{
	if (record->event == PERF_NO_INDEX)
		return 0;
	return lost->id ? streams_of_id(streams, lost->id, record->event)
			: streams_of_record(streams, record, origin);
}

void losses_add(struct losses *losses, const struct perf_record *record,
		const struct perf_origin *origin, const struct perf_lost *lost)
{
	struct streams *streams = losses->streams;
	const enum loss_kind kind = kind_of(streams->info, record, origin);
	const uint32_t stream = reporter_of(streams, record, origin, lost);
	const bool is_timed = is_real_time(record->time);
	const int64_t cpu = !stream    ? streams_cpu_of_record(streams, record, origin)
			    : is_timed ? streams_cpu_of(streams, stream, origin)
				       : stream_cpu(streams, stream);

	account(losses, kind, stream, lost->count);
	if (kind == LOSS_SUMMARY && !lost->count)
		return; /* it says that nothing was lost */
	db_append(losses->loader, _loss, .id = DB_INT(++losses->rows),
		  .recording_id = DB_INT(RECORDING_ID), .kind = DB_INT(kind),
		  .event_id = DB_ID(stream ? stream_at(streams, stream)->event + 1 : 0),
		  .cpu = DB_CPU(cpu), .ts = DB_INT_IF(is_timed, record->time),
		  .count = DB_INT(lost->count), .stream_id = DB_ID(stream));
}

uint64_t losses_epoch(const struct losses *losses, uint32_t stream_id)
{
	const struct stream *stream = stream_at(losses->streams, stream_id);
	const uint64_t discards = stream_at(losses->streams, stream->shared)->discards;

	if (LIKELY(!losses->reports))
		return discards;
	const uint32_t ring = stream_ring(losses->streams, stream_id);

	if (ring == PERF_NO_INDEX)
		return discards + losses->reports;
	const struct ring_loss *own = find_ring(losses, ring);
	const struct ring_loss *unplaced = find_ring(losses, PERF_NO_INDEX);

	return discards + (own ? own->reports : 0) + (unplaced ? unplaced->reports : 0);
}

/* A loss in an unknown buffer may be the same as one in any other, so all become one. */
static void merge_rings(struct losses *losses)
{
	struct ring_loss all = { .ring = PERF_NO_INDEX, .cpu = NO_CPU };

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
	if (find_ring(losses, PERF_NO_INDEX))
		merge_rings(losses);
	vec_each(ring, &losses->rings)
		db_insert(losses->loader, _loss_summary, .recording_id = DB_INT(RECORDING_ID),
			  .ring = DB_INT_IF(ring->ring != PERF_NO_INDEX, ring->ring),
			  .cpu = DB_CPU(ring->cpu), .in_ring = DB_INT(ring->in_ring),
			  .in_totals = DB_INT_IF(ring->has_totals, ring->in_totals),
			  .in_hardware = DB_INT(ring->in_hardware));
}

void losses_free(struct losses *losses)
{
	vec_free(&losses->rings);
	table_free(&losses->ring_index);
}
