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
	struct event_places first;
};

/* Call it whenever the info may have gained events. */
void owners_update(struct owners *owners);
void owners_free(struct owners *owners);

/*
 * These set the record's event, id_index and time. A lone event owns every record. Among several,
 * the record's id decides, and one whose id is 0 or absent belongs to the first event.
 */
void owners_place_sample(const struct owners *owners, struct perf_record *record);
void owners_place_other(const struct owners *owners, struct perf_record *record);

static inline bool sample_holds(const struct perf_record *record, uint8_t place)
{
	return place != NO_PLACE && (uint32_t)place + WORD_SIZE <= record->size;
}

static inline uint64_t sample_word(const struct perf_record *record, uint8_t place, bool swap)
{
	return sample_holds(record, place) ? load_u64(record->body + place, swap) : 0;
}

/* The short way, for a lone event or a known id. On false, call owners_place_sample(). */
static inline bool owners_place_usual_sample(const struct owners *owners, bool swap,
					     struct perf_record *record)
{
	struct event_places places = owners->first;

	record->event = 0;
	record->id_index = PERF_NO_INDEX;
	if (sample_holds(record, places.sample_id))
		record->id_index = perf_info_find_id(
			owners->info, load_u64(record->body + places.sample_id, swap));
	if (owners->places.count != 1) {
		if (record->id_index == PERF_NO_INDEX)
			return false;
		record->event = owners->info->ids.items[record->id_index].event;
		places = owners->places.items[record->event];
		if (places.sample_id != owners->first.sample_id)
			return false;
	}
	record->time = sample_word(record, places.sample_time, swap);
	return true;
}
