/* A Perfetto trace is a row of packets. Its reader sorts them by time, so each part is a pass. */
#pragma once

#include "analyze/export/protobuf.h"
#include "analyze/export/timeline/timeline.h"

/* Field numbers of TracePacket. */
enum packet_field {
	PACKET_FTRACE_EVENTS = 1,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_DEFAULTS = 59,
	PACKET_TRACK_DESCRIPTOR = 60,
	PACKET_PERF_SAMPLE = 66,
};

struct perfetto {
	struct timeline timeline;
	struct text packet;
	struct text *note;
	struct table owner_tracks; /* of threads and processes */
	uint32_t track_count, recording_track;
};

/* Ends the packet with this message as its field, and empties the message. */
void perfetto_add_packet(struct perfetto *trace, int64_t ts, enum packet_field field,
			 struct text *message);
/* Tells Perfetto of the thread and its process, once. */
uint32_t perfetto_thread_track(struct perfetto *trace, uint32_t thread);

bool perfetto_add_samples(struct perfetto *trace, struct error *err);
bool perfetto_add_scheduling(struct perfetto *trace, struct error *err);
