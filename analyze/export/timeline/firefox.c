/* The Firefox Profiler's processed format, in version 60, which later profilers upgrade. */
#include "analyze/export/json.h"
#include "analyze/export/timeline/firefox_stacks.h"
#include "analyze/select/weights.h"
#include "base/file.h"
#include "formats/db/statement.h"

#include <inttypes.h>
#include <unistd.h>

enum {
	SPILL_SIZE = KIB(256),
	PIECES_OF_TIME =
		1000, /* into which waits are cut, so that a range holds its share of them */
	MOST_VISIBLE_THREADS = 15,
	WHOLE_RECORDING = -1,
	PHASE_INSTANT = 0,
	PHASE_INTERVAL = 1,
};

/* Positions in `column_names`. */
enum column_id {
	SAMPLES_TIME,
	SAMPLES_STACK,
	SAMPLES_WEIGHT,
	SAMPLES_CPU_TIME,
	MARKERS_NAME,
	MARKERS_START,
	MARKERS_END,
	MARKERS_PHASE,
	MARKERS_CATEGORY,
	MARKERS_DATA,
	COLUMN_COUNT,
};

static const char *const column_names[COLUMN_COUNT] = {
	"time",	     "stack",	"weight", "threadCPUDelta", "name",
	"startTime", "endTime", "phase",  "category",	    "data",
};

static const char constant_meta[] =
	"{\"version\":31,\"preprocessedProfileVersion\":60,\"processType\":0,\"stackwalk\":1,"
	"\"symbolicated\":true,\"symbolicationNotSupported\":true,\"usesOnlyOneStackType\":true,"
	"\"sourceCodeIsNotOnSearchfox\":true,\"importedFrom\":\"pconv\",\"categories\":["
	"{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]},"
	"{\"name\":\"User\",\"color\":\"yellow\",\"subcategories\":[\"Other\"]},"
	"{\"name\":\"Kernel\",\"color\":\"orange\",\"subcategories\":[\"Other\"]}]";

/* The format stores a thread's rows column by column, so a long column waits in a scratch file. */
struct column {
	struct text json;
	int spill_fd;
	uint64_t spilled;
};

struct shown_thread {
	uint32_t position;
	bool is_whole;
	uint64_t weight;
};

struct firefox {
	struct timeline timeline;
	struct firefox_stacks stacks;
	struct column columns[COLUMN_COUNT];
	sqlite3_stmt *samples, *marks;
	bool is_cpu_time;	   /* the weights are */
	bool has_sample, has_mark; /* the statement is on a row */
	VEC(struct shown_thread) threads;
	uint64_t weight;
	uint64_t sample_count;
	struct table first_owners; /* of each pid and tid */
};

static void firefox_free(struct firefox *profile)
{
	timeline_free(&profile->timeline);
	firefox_stacks_free(&profile->stacks);
	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		text_free(&profile->columns[i].json);
		if (profile->columns[i].spilled)
			close(profile->columns[i].spill_fd);
	}
	sqlite3_finalize(profile->samples);
	sqlite3_finalize(profile->marks);
	vec_free(&profile->threads);
	table_free(&profile->first_owners);
}

static struct text *cell(struct firefox *profile, enum column_id id)
{
	struct column *column = &profile->columns[id];

	if (column->json.length || column->spilled)
		text_add_char(&column->json, ',');
	return &column->json;
}

static bool spill_long_columns(struct firefox *profile, struct error *err)
{
	for (struct column *column = profile->columns; column < profile->columns + COLUMN_COUNT;
	     column++) {
		if (column->json.length < SPILL_SIZE)
			continue;
		if (!column->spilled)
			column->spill_fd = file_open_scratch(err);
		if (column->spill_fd < 0)
			return false;
		column->spilled += column->json.length;
		if (!file_write(column->spill_fd, column->json.chars, column->json.length))
			return file_blame_scratch(err);
		text_clear(&column->json);
	}
	return true;
}

/* Empties the column. */
static bool add_column(struct firefox *profile, enum column_id id, struct error *err)
{
	struct column *column = &profile->columns[id];
	struct text *json = &profile->timeline.out;

	json_add_key(json, column_names[id]);
	text_add_char(json, '[');
	for (uint64_t done = 0; done < column->spilled;) {
		text_reserve(json, SPILL_SIZE);
		const ssize_t size = pread(column->spill_fd, json->chars + json->length, SPILL_SIZE,
					   (off_t)done);

		if (size <= 0)
			return fail_errno(err, "cannot read in %s", file_scratch_directory());
		json->length += size;
		done += size;
		if (!job_write(profile->timeline.job, json, err))
			return false;
	}
	if (column->spilled)
		close(column->spill_fd);
	column->spilled = 0;
	text_add(json, text_chars(&column->json));
	text_add_char(json, ']');
	text_clear(&column->json);
	return timeline_write_some(&profile->timeline, err);
}

/* Ends a table that has these columns. */
static bool add_columns(struct firefox *profile, size_t rows, enum column_id first,
			enum column_id last, struct error *err)
{
	text_printf(&profile->timeline.out, "\"length\":%zu", rows);
	for (enum column_id id = first; id <= last; id++)
		if (!add_column(profile, id, err))
			return false;
	text_add_char(&profile->timeline.out, '}');
	return true;
}

/* Milliseconds, without the rounding of a double. */
static void add_duration(struct text *json, int64_t ns)
{
	text_add_integer(json, ns);
	text_add(json, "e-6");
}

static void add_time(struct text *json, const struct firefox *profile, int64_t ts)
{
	add_duration(json, (int64_t)((uint64_t)ts - profile->timeline.start_ts));
}

static bool add_samples(struct firefox *profile, int64_t thread_id, struct error *err)
{
	struct timeline *timeline = &profile->timeline;
	const bool is_ns = timeline->job->selection->event->is_ns;
	sqlite3_stmt *row = profile->samples;
	uint64_t thread_weight = 0;
	size_t count = 0;

	for (; profile->has_sample && sqlite3_column_int64(row, SAMPLE_THREAD_ID) == thread_id;
	     profile->has_sample = db_next_row(row), count++) {
		const int64_t weight = sqlite3_column_int64(row, SAMPLE_WEIGHT);
		uint32_t node;

		if (!timeline_node(timeline, row, SAMPLE_STACK_ID, &node, err) ||
		    !spill_long_columns(profile, err))
			return false;
		add_time(cell(profile, SAMPLES_TIME), profile,
			 sqlite3_column_int64(row, SAMPLE_TS));
		text_add_integer(cell(profile, SAMPLES_STACK),
				 firefox_stack(&profile->stacks, &timeline->set, node));
		(is_ns ? add_duration : text_add_integer)(cell(profile, SAMPLES_WEIGHT), weight);
		if (profile->is_cpu_time)
			text_add_integer(cell(profile, SAMPLES_CPU_TIME), weight);
		job_add(timeline->job, &thread_weight, weight);
		timeline->job->has_weight = true;
	}
	job_add(timeline->job, &profile->weight, thread_weight);
	profile->sample_count += count;
	vec_push(&profile->threads,
		 { profile->threads.count, thread_id == WHOLE_RECORDING, thread_weight });
	text_printf(&timeline->out, ",\"samples\":{\"weightType\":\"%s\",",
		    is_ns ? "tracing-ms" : "samples");
	return add_columns(profile, count, SAMPLES_TIME,
			   profile->is_cpu_time ? SAMPLES_CPU_TIME : SAMPLES_WEIGHT, err);
}

static void add_marker_data(struct firefox *profile, struct text *json, uint32_t node)
{
	sqlite3_stmt *row = profile->marks;
	const bool is_own = sqlite3_column_int64(row, MARK_THREAD_ID) != WHOLE_RECORDING;

	text_printf(json, "{\"type\":\"%s\",\"kind\":", is_own ? "Thread" : "Recording");
	json_add_value(json, sqlite3_column_value(row, MARK_KIND));
	for (int i = MARK_FIRST_DETAIL; i < sqlite3_column_count(row); i++) {
		if (sqlite3_column_type(row, i) == SQLITE_NULL)
			continue;
		json_add_key(json, sqlite3_column_name(row, i));
		json_add_string(json, db_column_text(row, i));
	}
	if (node)
		text_printf(json, ",\"cause\":{\"stack\":%" PRIu32 "}",
			    firefox_stack(&profile->stacks, &profile->timeline.set, node));
	text_add_char(json, '}');
}

static bool add_markers(struct firefox *profile, int64_t thread_id, struct error *err)
{
	sqlite3_stmt *row = profile->marks;
	size_t count = 0;

	for (; profile->has_mark && sqlite3_column_int64(row, MARK_THREAD_ID) == thread_id;
	     profile->has_mark = db_next_row(row), count++) {
		const bool is_instant = sqlite3_column_type(row, MARK_END_TS) == SQLITE_NULL;
		uint32_t node;

		if (!timeline_node(&profile->timeline, row, MARK_STACK_ID, &node, err) ||
		    !spill_long_columns(profile, err))
			return false;
		text_add_integer(cell(profile, MARKERS_NAME),
				 firefox_string(&profile->stacks, db_column_text(row, MARK_NAME)));
		add_time(cell(profile, MARKERS_START), profile,
			 sqlite3_column_int64(row, MARK_START_TS));
		if (is_instant)
			text_add(cell(profile, MARKERS_END), "null");
		else
			add_time(cell(profile, MARKERS_END), profile,
				 sqlite3_column_int64(row, MARK_END_TS));
		text_add_integer(cell(profile, MARKERS_PHASE),
				 is_instant ? PHASE_INSTANT : PHASE_INTERVAL);
		text_add_integer(cell(profile, MARKERS_CATEGORY), CATEGORY_OTHER);
		add_marker_data(profile, cell(profile, MARKERS_DATA), node);
	}
	text_add(&profile->timeline.out, ",\"markers\":{");
	return add_columns(profile, count, MARKERS_NAME, MARKERS_DATA, err);
}

/* The profiler wants each id once, so one that is used again gets a suffix. */
static void add_id(struct firefox *profile, const char *key, int64_t number, int64_t owner)
{
	const struct key first = KEY(*key, number);

	if (!table_get(&profile->first_owners, first))
		table_put(&profile->first_owners, first, (uint32_t)owner + 2);
	text_printf(&profile->timeline.out, ",\"%s\":\"%" PRId64, key, number);
	if (table_get(&profile->first_owners, first) != (uint32_t)owner + 2)
		text_printf(&profile->timeline.out, ".%" PRId64, owner);
	text_add_char(&profile->timeline.out, '"');
}

static bool add_thread(struct firefox *profile, int64_t thread_id, struct error *err)
{
	static const struct timeline_thread whole = { .pid = WHOLE_RECORDING,
						      .tid = WHOLE_RECORDING,
						      .process_id = WHOLE_RECORDING,
						      .name = "pconv check",
						      .process_name = "pconv check" };
	struct timeline *timeline = &profile->timeline;
	const struct timeline_thread *thread =
		thread_id == WHOLE_RECORDING
			? &whole
			: &timeline->threads
				   .items[table_get(&timeline->thread_by_id, KEY(thread_id, 0))];
	struct text *json = &timeline->out;

	json_separate(json);
	text_printf(json,
		    "{\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":"
		    "null,"
		    "\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[],"
		    "\"showMarkersInTimeline\":true,\"isMainThread\":%s",
		    thread->pid == thread->tid ? "true" : "false");
	add_id(profile, "pid", thread->pid, thread->process_id);
	add_id(profile, "tid", thread->tid, thread_id);
	json_add_key(json, "name");
	json_add_string(json, thread->name);
	json_add_key(json, "processName");
	json_add_string(json, thread->process_name);
	if (!add_samples(profile, thread_id, err) || !add_markers(profile, thread_id, err))
		return false;
	text_add_char(json, '}');
	return true;
}

/* Both statements give their rows thread by thread. */
static bool add_threads(struct firefox *profile, struct error *err)
{
	profile->has_sample = db_next_row(profile->samples);
	profile->has_mark = db_next_row(profile->marks);
	/* The profiler refuses a profile without threads. */
	if (!profile->has_sample && !profile->has_mark &&
	    !add_thread(profile, WHOLE_RECORDING, err))
		return false;
	while (profile->has_sample || profile->has_mark) {
		const int64_t sampled = profile->has_sample ? sqlite3_column_int64(profile->samples,
										   SAMPLE_THREAD_ID)
							    : INT64_MAX;
		const int64_t marked =
			profile->has_mark ? sqlite3_column_int64(profile->marks, MARK_THREAD_ID)
					  : INT64_MAX;

		if (!add_thread(profile, MIN(sampled, marked), err))
			return false;
	}
	return db_ended_well(profile->samples, err) && db_ended_well(profile->marks, err);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct shown_thread *a = left, *b = right;

	return (a->weight < b->weight) - (a->weight > b->weight)
		       ?: (a->position > b->position) - (a->position < b->position);
}

/* Left to itself, the profiler would hide the findings, whose thread has no samples. */
static void add_first_view(struct firefox *profile)
{
	struct text *json = &profile->timeline.out;

	vec_sort(&profile->threads, heaviest_first);
	text_printf(json, ",\"initialSelectedThreads\":[%" PRIu32 "],\"initialVisibleThreads\":[",
		    profile->threads.items[0].position);
	vec_each(thread, &profile->threads) {
		if (thread - profile->threads.items >= MOST_VISIBLE_THREADS && !thread->is_whole)
			continue;
		json_separate(json);
		text_add_integer(json, thread->position);
	}
	text_add_char(json, ']');
}

static void add_marker_schema(struct firefox *profile, const char *type, const char *more_places)
{
	struct text *json = &profile->timeline.out;

	json_separate(json);
	text_printf(json,
		    "{\"name\":\"%s\",\"display\":[\"marker-chart\",\"marker-table\"%s],"
		    "\"tableLabel\":\"{marker.data.detail}\",\"chartLabel\":\"{marker.name}\","
		    "\"fields\":["
		    "{\"key\":\"kind\",\"label\":\"kind\",\"format\":\"string\"}",
		    type, more_places);
	for (int i = MARK_FIRST_DETAIL; i < sqlite3_column_count(profile->marks); i++)
		text_printf(json, ",{\"key\":\"%1$s\",\"label\":\"%1$s\",\"format\":\"string\"}",
			    sqlite3_column_name(profile->marks, i));
	text_add(json, "]}");
}

static void add_meta(struct firefox *profile)
{
	const struct timeline *timeline = &profile->timeline;
	const struct known_event *event = timeline->job->selection->event;
	struct text *json = &profile->timeline.out;
	const uint64_t samples = MAX(profile->sample_count, 1U);
	/* How wide a sample is drawn. */
	const uint64_t interval_ns =
		event->is_ns ? profile->weight / samples
			     : (uint64_t)(timeline->end_ts - timeline->start_ts) / samples;

	text_printf(json, ",\"meta\":%s,\"markerSchema\":[", constant_meta);
	add_marker_schema(profile, "Thread", "");
	add_marker_schema(profile, "Recording", ",\"timeline-overview\"");
	text_add(json, "],\"interval\":");
	add_duration(json, (int64_t)MAX(interval_ns, 1U));
	text_add(json, ",\"startTime\":");
	add_duration(json, timeline->wall_offset_ns ? (int64_t)((uint64_t)timeline->start_ts +
								timeline->wall_offset_ns)
						    : 0);
	text_add(json, ",\"profilingStartTime\":0,\"profilingEndTime\":");
	add_duration(json, (int64_t)(timeline->end_ts - timeline->start_ts + MAX(interval_ns, 1U)));
	if (profile->is_cpu_time)
		text_add(json, ",\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\","
			       "\"threadCPUDelta\":\"ns\"}");
	json_add_key(json, "product");
	json_add_string(json, event->label);
	add_first_view(profile);
	text_add_char(json, '}');
}

bool export_firefox(struct export_job *job, struct error *err)
{
	AUTO(firefox_free) struct firefox profile = { 0 };
	struct timeline *timeline = &profile.timeline;

	if (!timeline_open(timeline, job, FRAMES_BY_PLACE, err))
		return false;
	profile.is_cpu_time =
		job->selection->event->is_ns && !selection_weighs_waits(job->selection);
	parameters_set_integer(&job->selection->parameters, ":bucket_ns",
			       (timeline->end_ts - timeline->start_ts) / PIECES_OF_TIME + 1);
	profile.samples = timeline_samples(timeline, "thread, time", err);
	profile.marks = profile.samples ? timeline_marks(timeline, true, err) : NULL;
	text_add(&timeline->out, "{\"libs\":[],\"threads\":[");
	if (!profile.marks || !add_threads(&profile, err))
		return false;
	text_add(&timeline->out, "],\"shared\":");
	if (!firefox_add_shared(&profile.stacks, timeline, err))
		return false;
	add_meta(&profile);
	text_add(&timeline->out, "}\n");
	return job_write(job, &timeline->out, err);
}
