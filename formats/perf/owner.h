/* Finds the event that a kernel record belongs to, and its time, without parsing the rest. */
#pragma once

#include "base/diag.h"
#include "formats/perf/layout.h"

enum {
	NO_PLACE = UINT8_MAX,
};

/* Byte offsets, or NO_PLACE. */
struct event_places {
	uint8_t sample_id, sample_time;
	uint8_t trailer_id; /* back from the record's end */
	uint8_t trailer_size;
};

struct owners {
	const struct perf_info *info;
	struct diags *diags;
	VEC(struct event_places) places; /* by event */
};

/* Call it whenever the info may have gained events. */
void owners_update(struct owners *owners);
void owners_free(struct owners *owners);

/* These set the record's event, id_index and time. */
void owners_place_other(const struct owners *owners, struct perf_record *record);
void owners_place_odd_sample(const struct owners *owners, struct perf_record *record);

static inline bool sample_holds(const struct perf_record *record, uint8_t place)
{
	return place != NO_PLACE && (uint32_t)place + WORD_SIZE <= record->size;
}

static inline void owners_set_sample_time(const struct owners *owners, struct perf_record *record)
{
	const uint8_t place = owners->places.items[record->event].sample_time;

	record->time = sample_holds(record, place)
			       ? load_u64(record->body + place, owners->info->swap)
			       : 0;
}

static inline void owners_place_sample(const struct owners *owners, struct perf_record *record)
{
	const struct perf_info *info = owners->info;
	const uint8_t place = owners->places.count ? owners->places.items[0].sample_id : NO_PLACE;

	record->id_index = PERF_NO_INDEX;
	if (sample_holds(record, place))
		record->id_index =
			perf_info_find_id(info, load_u64(record->body + place, info->swap));
	record->event =
		record->id_index == PERF_NO_INDEX ? 0 : info->ids.items[record->id_index].event;
	if (owners->places.count == 1 || (record->id_index != PERF_NO_INDEX &&
					  owners->places.items[record->event].sample_id == place))
		owners_set_sample_time(owners, record);
	else
		owners_place_odd_sample(owners, record);
}
