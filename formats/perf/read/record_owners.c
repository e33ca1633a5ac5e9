#include "formats/perf/read/record_owners.h"

#include <inttypes.h>

static const struct diag_kind unknown_id = { "unknown_id", SEVERITY_WARNING };
static const struct diag_kind ambiguous_event = { "ambiguous_event", SEVERITY_WARNING };

enum {
	LAST_SAMPLE_ID_PLACE = 4 * WORD_SIZE,
	LAST_TRAILER_ID_PLACE = 3 * WORD_SIZE,
	LARGEST_TRAILER = 6 * WORD_SIZE,
};

static uint8_t bytes_of(uint64_t fields)
{
	return (uint8_t)(count_bits(fields) * WORD_SIZE);
}

static struct event_places places_of(const struct perf_attr *attr)
{
	const uint64_t fields = attr->sample_type;
	const uint64_t trailer = trailer_fields(attr);
	struct event_places places = { NO_PLACE, NO_PLACE, NO_PLACE, bytes_of(trailer) };

	if (fields & SAMPLE_IDENTIFIER)
		places.sample_id = 0;
	else if (fields & SAMPLE_ID)
		places.sample_id =
			bytes_of(fields & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR));
	if (fields & SAMPLE_TIME)
		places.sample_time =
			bytes_of(fields & (SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID));
	if (trailer & SAMPLE_IDENTIFIER)
		places.trailer_id = WORD_SIZE;
	else if (trailer & SAMPLE_ID)
		places.trailer_id = bytes_of(trailer & (SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU));
	return places;
}

void owners_update(struct owners *owners)
{
	for (size_t i = owners->places.count; i < owners->info->events.count; i++)
		vec_push(&owners->places, places_of(&owners->info->events.items[i].attr));
	owners->first = owners->places.count
				? owners->places.items[0]
				: (struct event_places){ NO_PLACE, NO_PLACE, NO_PLACE, 0 };
}

void owners_free(struct owners *owners)
{
	vec_free(&owners->places);
}

static uint64_t word_at(const struct owners *owners, const struct perf_record *record, size_t at)
{
	return load_u64(record->body + at, owners->info->swap);
}

/* Makes the event of `id` the record's owner, and gives its places. NULL if it has none. */
static const struct event_places *try_id(const struct owners *owners, struct perf_record *record,
					 uint64_t id)
{
	record->id_index = perf_info_find_id(owners->info, id);
	if (record->id_index == PERF_NO_INDEX)
		return NULL;
	record->event = owners->info->ids.items[record->id_index].event;
	return &owners->places.items[record->event];
}

/* The owner of a record whose id is not among the known ones. */
static void settle(const struct owners *owners, struct perf_record *record, uint64_t id)
{
	const size_t events = owners->places.count;

	record->id_index = PERF_NO_INDEX;
	record->event = events == 1 || (events && !id) ? 0 : PERF_NO_INDEX;
}

static void note_unknown(const struct owners *owners, const struct perf_record *record, uint64_t id)
{
	diag_note(owners->diags, &unknown_id, record->offset,
		  "%s belongs to no event of the recording (its id is %" PRIu64 ")",
		  record->type == RECORD_SAMPLE ? "a sample" : "a record", id);
}

/* Events need not agree on where their samples' id lies, though perf sees to it that they do. */
static bool search_sample_id(const struct owners *owners, struct perf_record *record)
{
	for (uint8_t at = 0; at <= LAST_SAMPLE_ID_PLACE && sample_holds(record, at);
	     at += WORD_SIZE) {
		const struct event_places *places =
			try_id(owners, record, word_at(owners, record, at));

		if (places && places->sample_id == at)
			return true;
	}
	return false;
}

void owners_place_sample(const struct owners *owners, struct perf_record *record)
{
	const bool swap = owners->info->swap;
	const uint64_t id = sample_word(record, owners->first.sample_id, swap);

	if (!search_sample_id(owners, record)) {
		settle(owners, record, id);
		if (record->event == PERF_NO_INDEX) {
			note_unknown(owners, record, id);
			record->time = 0;
			return;
		}
		if (owners->first.sample_id == NO_PLACE && owners->places.count > 1)
			diag_note(owners->diags, &ambiguous_event, record->offset,
				  "samples do not say which of the %zu events they are from; all "
				  "were given to the first",
				  owners->places.count);
	}
	record->time = sample_word(record, owners->places.items[record->event].sample_time, swap);
}

/* Looks for the id of a trailer that ends `end` bytes into the body. */
static const struct event_places *search_trailer_id(const struct owners *owners,
						    struct perf_record *record, uint64_t payload,
						    uint64_t end)
{
	for (unsigned back = WORD_SIZE; back <= LAST_TRAILER_ID_PLACE && payload + back <= end;
	     back += WORD_SIZE) {
		const struct event_places *places =
			try_id(owners, record, word_at(owners, record, end - back));

		if (places && places->trailer_id == back && payload + places->trailer_size <= end)
			return places;
	}
	return NULL;
}

/* With several sessions at once, kernels overstate some sizes, and garbage follows the trailer. */
static void trim_garbage(const struct owners *owners, struct perf_record *record, uint64_t payload)
{
	const uint64_t start = (payload + WORD_SIZE - 1) / WORD_SIZE * WORD_SIZE;

	if (!owners->info->has_mixed_trailers) {
		const uint8_t size = owners->first.trailer_size;

		/* A word of zeros there is more padding, or a made-up trailer. */
		if (size && start + size < record->size && word_at(owners, record, start))
			record->size = (uint32_t)start + size;
		return;
	}
	for (uint32_t size = WORD_SIZE; size <= LARGEST_TRAILER && start + size < record->size;
	     size += WORD_SIZE) {
		const struct event_places *places =
			search_trailer_id(owners, record, start, start + size);

		if (places && places->trailer_size == size)
			record->size = (uint32_t)start + size;
	}
}

/* The id where the first event would have it, or else the one in the body, or else 0. */
static uint64_t likeliest_id(const struct owners *owners, const struct perf_record *record,
			     uint64_t payload)
{
	const struct event_places *first = &owners->first;
	uint64_t id = 0;

	if (payload > record->size)
		return 0;
	if (first->trailer_id != NO_PLACE && payload + first->trailer_size <= record->size)
		id = word_at(owners, record, record->size - first->trailer_id);
	if (!id && record->type == RECORD_LOST)
		return word_at(owners, record, 0);
	if (!id && (record->type == RECORD_THROTTLE || record->type == RECORD_UNTHROTTLE))
		return word_at(owners, record, WORD_SIZE);
	return id;
}

/* Without a trailer, a READ record still names its counter among its values. */
static uint64_t id_in_read(const struct owners *owners, struct perf_record record)
{
	struct perf_read_record parsed;

	record.event = 0;
	if (!perf_parse_read(owners->info, &record, &parsed) || !parsed.read.count)
		return 0;
	return perf_read_value(&parsed.read, 0).id;
}

void owners_place_other(const struct owners *owners, struct perf_record *record)
{
	const uint64_t payload = perf_payload_size(owners->info, record);
	struct perf_origin trailer;

	if (record->type == RECORD_KSYMBOL || record->type == RECORD_BPF_EVENT ||
	    record->type == RECORD_TEXT_POKE)
		trim_garbage(owners, record, payload);
	if (!search_trailer_id(owners, record, payload, record->size)) {
		uint64_t id = likeliest_id(owners, record, payload);

		if (!id && record->type == RECORD_READ)
			id = id_in_read(owners, *record);
		if (!try_id(owners, record, id))
			settle(owners, record, id);
		if (record->event == PERF_NO_INDEX &&
		    (perf_record_needs_owner(record->type) || owners->info->has_mixed_trailers))
			note_unknown(owners, record, id);
	}
	perf_parse_trailer(owners->info, record, &trailer);
	record->time = trailer.time;
}
