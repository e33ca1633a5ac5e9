/* The packets and tracks of a Perfetto trace, with its slices and counters. */
#include "analyze/export/timeline/perfetto.h"

#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(perfetto_counters_sql, "analyze/export/timeline/perfetto_counters.sql");

/* Field numbers and values of perfetto_trace.proto. */
enum {
	TRACE_PACKET = 1,
	INCREMENTAL_STATE_CLEARED = 1,

	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_THREAD = 4,
	TRACK_PARENT_UUID = 5,
	TRACK_COUNTER = 8,

	OWNER_PID = 1,
	OWNER_TID = 2,
	OWNER_THREAD_NAME = 5,
	OWNER_PROCESS_NAME = 6,

	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_TRACK_UUID = 11,
	EVENT_CATEGORY = 22,
	EVENT_NAME = 23,
	EVENT_COUNTER_VALUE = 30,

	ANNOTATION_INTEGER = 4,
	ANNOTATION_STRING = 6,
	ANNOTATION_NAME = 10,
};

enum event_type {
	SLICE_BEGIN = 1,
	SLICE_END = 2,
	INSTANT = 3,
	COUNTER = 4,
};

void perfetto_add_packet(struct perfetto *trace, int64_t ts, enum packet_field field,
			 struct text *message)
{
	protobuf_add_present(&trace->packet, PACKET_TIMESTAMP, ts);
	protobuf_add_number(&trace->packet, PACKET_SEQUENCE_ID, 1);
	protobuf_add_bytes(&trace->packet, field, message);
	protobuf_add_bytes(&trace->timeline.out, TRACE_PACKET, &trace->packet);
	text_clear(&trace->packet);
	text_clear(message);
}

static uint32_t add_track(struct perfetto *trace, int64_t ts, struct text *track)
{
	protobuf_add_number(track, TRACK_UUID, ++trace->track_count);
	perfetto_add_packet(trace, ts, PACKET_TRACK_DESCRIPTOR, track);
	return trace->track_count;
}

/* At the thread's start, so that a tid that is used again begins another thread. */
static uint32_t owner_track(struct perfetto *trace, const struct timeline_thread *thread,
			    unsigned field, int64_t id)
{
	uint32_t uuid = table_get(&trace->owner_tracks, KEY(field, id));

	if (uuid)
		return uuid;
	AUTO(text_free) struct text owner = { 0 };
	AUTO(text_free) struct text track = { 0 };

	protobuf_add_present(&owner, OWNER_PID, thread->pid);
	if (field == TRACK_THREAD) {
		protobuf_add_present(&owner, OWNER_TID, thread->tid);
		protobuf_add_string(&owner, OWNER_THREAD_NAME, thread->name);
	} else {
		protobuf_add_string(&owner, OWNER_PROCESS_NAME, thread->process_name);
	}
	protobuf_add_bytes(&track, field, &owner);
	uuid = add_track(trace, thread->start_ts, &track);
	table_put(&trace->owner_tracks, KEY(field, id), uuid);
	return uuid;
}

uint32_t perfetto_thread_track(struct perfetto *trace, uint32_t thread)
{
	const struct timeline_thread *known = &trace->timeline.threads.items[thread];

	if (known->tid <= 0) /* Perfetto has the idle task already */
		return 0;
	owner_track(trace, known, TRACK_PROCESS, known->process_id);
	return owner_track(trace, known, TRACK_THREAD, thread);
}

static void add_event(struct perfetto *trace, int64_t ts, enum event_type type, uint32_t track,
		      struct text *event)
{
	protobuf_add_number(event, EVENT_TYPE, type);
	protobuf_add_number(event, EVENT_TRACK_UUID, track);
	perfetto_add_packet(trace, ts, PACKET_TRACK_EVENT, event);
}

/* Slices on one track must nest, so marks of one kind that overlap otherwise take several. */
struct lane {
	uint64_t kind; /* a hash */
	uint32_t track;
	VEC(int64_t) open_ends; /* the innermost is last */
};

typedef VEC(struct lane) lane_list;

static void lanes_free(lane_list *lanes)
{
	vec_each(lane, lanes)
		vec_free(&lane->open_ends);
	vec_free(lanes);
}

static void end_slices(struct perfetto *trace, struct lane *lane, int64_t until)
{
	AUTO(text_free) struct text event = { 0 };

	while (lane->open_ends.count && lane->open_ends.items[lane->open_ends.count - 1] <= until)
		add_event(trace, lane->open_ends.items[--lane->open_ends.count], SLICE_END,
			  lane->track, &event);
}

static void end_lanes(struct perfetto *trace, lane_list *lanes)
{
	vec_each(lane, lanes)
		end_slices(trace, lane, INT64_MAX);
	lanes_free(lanes);
}

/* What concerns no one thread goes in a group of its own. */
static uint32_t parent_track(struct perfetto *trace, uint32_t thread)
{
	const uint32_t own = perfetto_thread_track(trace, thread);
	AUTO(text_free) struct text track = { 0 };

	if (!own && !trace->recording_track) {
		protobuf_add_string(&track, TRACK_NAME, "pconv check");
		trace->recording_track = add_track(trace, 0, &track);
	}
	return own ?: trace->recording_track;
}

static struct lane *lane_for(struct perfetto *trace, lane_list *lanes, sqlite3_stmt *mark)
{
	const char *name = db_column_text(mark, MARK_KIND);
	const uint64_t kind = key_of_text(name, 0).a;
	const bool may_nest = strcmp(name, "function") == 0;
	AUTO(text_free) struct text track = { 0 };

	vec_each(lane, lanes) {
		if (lane->kind != kind)
			continue;
		end_slices(trace, lane, sqlite3_column_int64(mark, MARK_START_TS));
		if (!lane->open_ends.count ||
		    (may_nest && lane->open_ends.items[lane->open_ends.count - 1] >=
					 sqlite3_column_int64(mark, MARK_END_TS)))
			return lane;
	}
	const uint32_t thread = timeline_thread(&trace->timeline, mark, MARK_THREAD_ID);

	protobuf_add_string(&track, TRACK_NAME, name);
	protobuf_add_number(&track, TRACK_PARENT_UUID, parent_track(trace, thread));
	vec_push(lanes, { .kind = kind,
			  .track = add_track(trace, trace->timeline.threads.items[thread].start_ts,
					     &track) });
	return &lanes->items[lanes->count - 1];
}

static void add_details(struct text *event, sqlite3_stmt *mark)
{
	AUTO(text_free) struct text detail = { 0 };

	for (int i = MARK_FIRST_DETAIL; i < sqlite3_column_count(mark); i++) {
		if (sqlite3_column_type(mark, i) == SQLITE_NULL)
			continue;
		text_clear(&detail);
		protobuf_add_string(&detail, ANNOTATION_NAME, sqlite3_column_name(mark, i));
		if (sqlite3_column_type(mark, i) == SQLITE_INTEGER)
			protobuf_add_present(&detail, ANNOTATION_INTEGER,
					     sqlite3_column_int64(mark, i));
		else
			protobuf_add_string(&detail, ANNOTATION_STRING, db_column_text(mark, i));
		protobuf_add_bytes(event, EVENT_ANNOTATION, &detail);
	}
}

static bool add_marks(struct perfetto *trace, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *marks = timeline_marks(&trace->timeline, false, err);
	AUTO(lanes_free) lane_list lanes = { 0 };
	AUTO(text_free) struct text event = { 0 };
	int64_t thread_id = 0;

	while (marks && db_next_row(marks)) {
		if (thread_id != sqlite3_column_int64(marks, MARK_THREAD_ID))
			end_lanes(trace, &lanes);
		thread_id = sqlite3_column_int64(marks, MARK_THREAD_ID);

		struct lane *lane = lane_for(trace, &lanes, marks);
		const bool is_instant = sqlite3_column_type(marks, MARK_END_TS) == SQLITE_NULL;

		protobuf_add_string(&event, EVENT_CATEGORY, db_column_text(marks, MARK_KIND));
		protobuf_add_string(&event, EVENT_NAME, db_column_text(marks, MARK_NAME));
		add_details(&event, marks);
		add_event(trace, sqlite3_column_int64(marks, MARK_START_TS),
			  is_instant ? INSTANT : SLICE_BEGIN, lane->track, &event);
		if (!is_instant)
			vec_push(&lane->open_ends, sqlite3_column_int64(marks, MARK_END_TS));
		if (!timeline_write_some(&trace->timeline, err))
			return false;
	}
	end_lanes(trace, &lanes);
	return marks && db_ended_well(marks, err);
}

struct counter {
	uint32_t track;
	uint64_t total;
};

struct counters {
	VEC(struct counter) list;
	struct table by_name;
};

static void counters_free(struct counters *counters)
{
	vec_free(&counters->list);
	table_free(&counters->by_name);
}

static struct counter *counter_named(struct perfetto *trace, struct counters *counters,
				     const char *name)
{
	const struct key key = key_of_text(name, 0);

	if (!table_get(&counters->by_name, key)) {
		AUTO(text_free) struct text track = { 0 };

		protobuf_add_string(&track, TRACK_NAME, name);
		protobuf_add_bytes(&track, TRACK_COUNTER, &(const struct text){ 0 });
		vec_push(&counters->list, { .track = add_track(trace, 0, &track) });
		table_put(&counters->by_name, key, counters->list.count);
	}
	return &counters->list.items[table_get(&counters->by_name, key) - 1];
}

static bool add_counters(struct perfetto *trace, struct error *err)
{
	struct export_job *job = trace->timeline.job;
	AUTO_FINALIZE sqlite3_stmt *rows =
		selection_prepare(job->selection, perfetto_counters_sql, err);
	AUTO(counters_free) struct counters counters = { 0 };
	AUTO(text_free) struct text event = { 0 };

	while (rows && db_next_row(rows)) {
		struct counter *counter = counter_named(trace, &counters, db_column_text(rows, 0));

		job_add(job, &counter->total, sqlite3_column_int64(rows, 2));
		protobuf_add_present(&event, EVENT_COUNTER_VALUE, counter->total);
		add_event(trace, sqlite3_column_int64(rows, 1), COUNTER, counter->track, &event);
		if (!timeline_write_some(&trace->timeline, err))
			return false;
	}
	return rows && db_ended_well(rows, err);
}

static void perfetto_free(struct perfetto *trace)
{
	timeline_free(&trace->timeline);
	text_free(&trace->packet);
	table_free(&trace->owner_tracks);
}

bool export_perfetto(struct export_job *job, struct text *note, struct error *err)
{
	AUTO(perfetto_free) struct perfetto trace = { .note = note };

	/* It goes out with the first packet. */
	protobuf_add_number(&trace.packet, PACKET_SEQUENCE_FLAGS, INCREMENTAL_STATE_CLEARED);
	if (!timeline_open(&trace.timeline, job, FRAMES_BY_FUNCTION, err) ||
	    !perfetto_add_samples(&trace, err) || !perfetto_add_scheduling(&trace, err))
		return false;
	job_choose_all(job);
	return add_marks(&trace, err) && add_counters(&trace, err) &&
	       job_write(job, &trace.timeline.out, err);
}
