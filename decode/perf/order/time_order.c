#include "decode/perf/order/time_order.h"

#include "base/cursor.h"
#include "decode/perf/order/sorter.h"

#define SORT_BUDGET MIB(48)
/* Round markers do not rule out stragglers, so while it is cheap we wait a round longer. */
#define PATIENT_BELOW MIB(8)
#define HOLD_ALL_BELOW MIB(1)

struct held_record {
	uint64_t offset;
	uint32_t event, id_index;
	uint32_t type;
	uint16_t misc;
	bool is_moved; /* its own time follows the body */
	_Alignas(uint64_t) uint8_t body[];
};

struct order {
	struct perf_reader *reader;
	const struct perf_info *info;
	struct sorter *sorter;
	uint64_t latest, latest_at_round[2]; /* [0] is the last marker's */
	uint64_t limit;
	bool is_releasing, is_read;
	struct perf_record lost; /* waits for the record after it, if it has a body */
};

struct order *order_new(struct perf_reader *reader)
{
	struct order *order = xcalloc(1, sizeof(*order));

	order->reader = reader;
	order->info = perf_reader_info(reader);
	order->sorter = sorter_new(SORT_BUDGET);
	return order;
}

void order_free(struct order *order)
{
	if (!order)
		return;
	sorter_free(order->sorter);
	free((void *)order->lost.body);
	free(order);
}

static inline bool hold(struct order *order, const struct perf_record *record, uint64_t time,
			struct error *err)
{
	const bool is_moved = time != record->time;
	const size_t size = sizeof(struct held_record) + record->size + is_moved * sizeof(time);
	struct held_record *held = sorter_add(order->sorter, time, size, err);

	if (!held)
		return false;
	*held = (struct held_record){ record->offset, record->event, record->id_index,
				      record->type,   record->misc,  is_moved };
	memcpy(held->body, record->body, record->size);
	if (is_moved)
		memcpy(held->body + record->size, &record->time, sizeof(time));
	if (time > order->latest && is_real_time(time))
		order->latest = time;
	return true;
}

static void unpack(const struct sorter_item *item, struct perf_record *record)
{
	const struct held_record *held = (const struct held_record *)item->bytes;
	const size_t size = item->size - sizeof(*held) - held->is_moved * sizeof(uint64_t);

	*record = (struct perf_record){
		.body = held->body,
		.offset = held->offset,
		.time = held->is_moved ? load_u64(held->body + size, false) : item->time,
		.size = (uint32_t)size,
		.type = held->type,
		.event = held->event,
		.id_index = held->id_index,
		.misc = held->misc,
	};
}

/*
 * The kernel writes LOST together with the first record that fits again, but may stamp it later.
 * It must stay ahead of that record, whose deltas span the gap.
 */
static bool place_lost(struct order *order, uint64_t next_time, struct error *err)
{
	const bool is_held = hold(order, &order->lost, MIN(order->lost.time, next_time), err);

	free((void *)order->lost.body);
	order->lost.body = NULL;
	return is_held;
}

static void finish_round(struct order *order)
{
	const size_t held = sorter_memory_held(order->sorter);

	order->is_releasing = held >= HOLD_ALL_BELOW;
	order->limit = order->latest_at_round[held < PATIENT_BELOW];
	order->latest_at_round[1] = order->latest_at_round[0];
	order->latest_at_round[0] = order->latest;
}

static bool can_be_sorted(const struct order *order, const struct perf_record *record)
{
	if (!record->time || record->time == UINT64_MAX)
		return false;
	/* Without trailers only samples have times, and sorting would part them from their maps. */
	return record->event == PERF_NO_INDEX ||
	       order->info->events.items[record->event].attr.flags & ATTR_SAMPLE_ID_ALL;
}

static bool admit(struct order *order, const struct perf_record *record, struct error *err)
{
	if (UNLIKELY(order->lost.body) && !place_lost(order, record->time, err))
		return false;
	if (LIKELY(record->type != RECORD_LOST))
		return hold(order, record, record->time, err);
	order->lost = *record;
	order->lost.body = xmemdup(record->body, record->size);
	return true;
}

/* Each record of an SPE trace is held as one of its own. Those without a time keep this place. */
static bool admit_trace(struct order *order, const struct perf_record *whole, struct error *err)
{
	struct spe_piece piece = { 0 };
	struct perf_record record = *whole;
	struct cursor trace;

	if (!perf_parse_trace(order->info, whole, &piece.origin, &trace))
		return true; /* the reader has diagnosed it */
	record.body = (const uint8_t *)&piece;
	record.size = sizeof(piece);
	for (enum spe_next next; (next = spe_next(&trace, &piece.record)) != SPE_END;) {
		piece.is_damaged = next == SPE_DAMAGED;
		record.time =
			piece.is_damaged ? 0 : perf_time_of_ticks(order->info, piece.record.ticks);
		if (!is_real_time(record.time))
			record.time = 0;
		if (!hold(order, &record, record.time ?: order->latest, err))
			return false;
	}
	return true;
}

enum perf_next order_next(struct order *order, struct perf_record *record, struct error *err)
{
	for (;;) {
		if (order->is_releasing) {
			const struct sorter_item *item;

			if (!sorter_take(order->sorter, order->limit, &item, err))
				return PERF_NEXT_ERROR;
			if (item) {
				unpack(item, record);
				return PERF_NEXT_RECORD;
			}
			if (order->is_read)
				return PERF_NEXT_END;
			order->is_releasing = false;
		}
		const enum perf_next next = perf_reader_next(order->reader, record, err);

		if (next == PERF_NEXT_ERROR || next == PERF_NEXT_PAUSED)
			return next;
		if (next == PERF_NEXT_END) {
			if (order->lost.body && !place_lost(order, UINT64_MAX, err))
				return PERF_NEXT_ERROR;
			order->is_read = order->is_releasing = true;
			order->limit = UINT64_MAX;
		} else if (record->type == RECORD_FINISHED_ROUND) {
			/* A trace arrives only when its buffer fills, any number of rounds late. */
			if (!order->info->is_directory && !order->info->has_spe)
				finish_round(order);
		} else if (UNLIKELY(record->type == RECORD_AUXTRACE)) {
			if (!admit_trace(order, record, err))
				return PERF_NEXT_ERROR;
		} else if (!can_be_sorted(order, record)) {
			return PERF_NEXT_RECORD;
		} else if (!admit(order, record, err)) {
			return PERF_NEXT_ERROR;
		}
	}
}
