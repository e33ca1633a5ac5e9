/* Which of the model's streams a record or a kernel id stands for. */
#pragma once

#include "decode/model/model.h"
#include "formats/perf/read/records.h"

struct listed_stream {
	uint32_t stream;
	bool has_target, has_stat;
};

struct stream_ids {
	const struct perf_info *info;
	struct model *model;
	VEC(struct listed_stream) listed; /* as info->ids */
	struct table unlisted;
};

/* Takes in the ids that the info has gained. */
void stream_ids_catch_up(struct stream_ids *ids);
/* Tells the model of the id's entry in the id index, if there is one by now. */
void stream_ids_set_target(struct stream_ids *ids, uint32_t index);
void stream_ids_free(struct stream_ids *ids);

static inline uint32_t stream_of_index(struct stream_ids *ids, uint32_t index)
{
	if (UNLIKELY(!ids->listed.items[index].has_target) &&
	    ids->info->ids.items[index].ring != PERF_NO_INDEX)
		stream_ids_set_target(ids, index);
	return ids->listed.items[index].stream;
}

/* For an id that the header does not list. */
uint32_t stream_of_unlisted_id(struct stream_ids *ids, uint64_t kernel_id, uint32_t event);

/* `*event` owns an id that the header does not list, and is set to the owner of one that it does.
 */
static inline uint32_t stream_of_id(struct stream_ids *ids, uint64_t kernel_id, uint32_t *event)
{
	const uint32_t index = perf_info_find_id(ids->info, kernel_id);

	if (UNLIKELY(index == PERF_NO_INDEX))
		return stream_of_unlisted_id(ids, kernel_id, *event);
	*event = ids->info->ids.items[index].event;
	return stream_of_index(ids, index);
}

static inline bool record_has_id(const struct perf_record *record, const struct perf_origin *origin)
{
	return record->id_index != PERF_NO_INDEX || (origin->fields & SAMPLE_ID && origin->id);
}

/* The stream that wrote a record, without regard to threads. */
static inline uint32_t stream_of_record(struct stream_ids *ids, const struct perf_record *record,
					const struct perf_origin *origin)
{
	uint32_t event = record->event;

	if (record->id_index != PERF_NO_INDEX)
		return stream_of_index(ids, record->id_index);
	return record_has_id(record, origin) ? stream_of_id(ids, origin->id, &event)
					     : model_stream(ids->model, event, NO_CPU, 0);
}

/* The record's own CPU, else that of its stream, which may be 0. */
static inline int64_t cpu_of_origin(const struct stream_ids *ids, uint32_t stream,
				    const struct perf_origin *origin)
{
	if (origin->fields & SAMPLE_CPU)
		return (int32_t)origin->cpu;
	return stream ? model_stream_cpu(ids->model, stream) : NO_CPU;
}

/* Whether the event's samples read one thread's own counters. */
static inline bool counts_by_thread(const struct perf_attr *attr)
{
	return attr->flags & ATTR_INHERIT && attr->sample_type & SAMPLE_READ;
}
