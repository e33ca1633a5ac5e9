/* The state of reading one perf.data, and what is done with each record. Private to decode/perf. */
#pragma once

#include "decode/perf/call_chain.h"
#include "decode/perf/sample_details.h"
#include "decode/perf/spe_samples.h"
#include "decode/perf/stream_ids.h"

struct decoder {
	const struct perf_info *info;
	struct model *model;
	struct db_loader *loader; /* for the tables that only a perf.data fills */
	struct diags *diags;

	struct event_states events;
	struct stream_ids streams;
	struct deferred_queue deferred;
	struct chains chains;
	struct details details;
	struct spe_tasks spe;
	VEC(struct member_value) members; /* of the reading in hand */
	size_t build_ids_seen;
	uint32_t read_values; /* of READ records so far */
};

/* Both return false for a malformed record. */
bool decode_sample(struct decoder *decoder, const struct perf_record *record);
bool decode_sideband(struct decoder *decoder, const struct perf_record *record);
