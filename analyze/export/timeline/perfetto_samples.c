/* Samples and their stacks, as Perfetto's own profiler writes them. */
#include "analyze/export/timeline/perfetto.h"
#include "analyze/select/weights.h"
#include "formats/db/statement.h"

#include <inttypes.h>

/* Field numbers of perfetto_trace.proto. */
enum {
	DEFAULTS_PERF_SAMPLE = 12,
	SAMPLE_DEFAULTS_TIMEBASE = 1,
	TIMEBASE_NAME = 10,

	PERF_CPU = 1,
	PERF_PID = 2,
	PERF_TID = 3,
	PERF_CALLSTACK = 4,
	PERF_TIMEBASE_COUNT = 6,

	INTERNED_FUNCTION_NAME = 5,
	INTERNED_FRAME = 6,
	INTERNED_CALLSTACK = 7,
	INTERNED_BUILD_ID = 16,
	INTERNED_PATH = 17,
	INTERNED_MAPPING = 19,

	ITEM_ID = 1,
	STRING_BYTES = 2,
	MAPPING_BUILD_ID = 2,
	MAPPING_PATH = 7,
	FRAME_NAME = 2,
	FRAME_MAPPING = 3,
	FRAME_ADDRESS = 4,
	CALLSTACK_FRAME = 2,
};

enum {
	LEAST_STEP_NS = 1000,
	MOST_STEPS = 100000,
};

struct samples {
	struct perfetto *trace;
	struct text interned, message;
	struct table items;	  /* what has been interned */
	VEC(uint32_t) callstacks; /* by node */
	VEC(uint32_t) path;
	struct table total_by_cpu;
	VEC(uint64_t) totals;
};

static void samples_free(struct samples *samples)
{
	text_free(&samples->interned);
	text_free(&samples->message);
	table_free(&samples->items);
	vec_free(&samples->callstacks);
	vec_free(&samples->path);
	table_free(&samples->total_by_cpu);
	vec_free(&samples->totals);
}

static uint32_t intern(struct samples *samples, unsigned field, struct key key, struct text *item)
{
	const uint32_t id = samples->items.count + 1;

	table_put(&samples->items, key, id);
	protobuf_add_number(item, ITEM_ID, id);
	protobuf_add_bytes(&samples->interned, field, item);
	return id;
}

static uint32_t add_string(struct samples *samples, unsigned field, const char *string)
{
	const struct key key = key_of_text(string, field);
	AUTO(text_free) struct text item = { 0 };

	protobuf_add_string(&item, STRING_BYTES, string);
	return table_get(&samples->items, key) ?: intern(samples, field, key, &item);
}

static uint32_t add_mapping(struct samples *samples, uint32_t position)
{
	const struct set_binary *binary = &samples->trace->timeline.set.binaries.items[position];
	AUTO(text_free) struct text item = { 0 };

	protobuf_add_number(&item, MAPPING_BUILD_ID,
			    add_string(samples, INTERNED_BUILD_ID, binary->build_id));
	/* Perfetto puts a slash before it. */
	protobuf_add_number(
		&item, MAPPING_PATH,
		add_string(samples, INTERNED_PATH, binary->path + (*binary->path == '/')));
	return intern(samples, INTERNED_MAPPING, KEY(INTERNED_MAPPING, position), &item);
}

static uint32_t add_frame(struct samples *samples, uint32_t position)
{
	const struct set_function *function =
		&samples->trace->timeline.set.functions.items[position];
	AUTO(text_free) struct text item = { 0 };

	protobuf_add_number(&item, FRAME_NAME,
			    add_string(samples, INTERNED_FUNCTION_NAME, function->name));
	protobuf_add_number(&item, FRAME_MAPPING,
			    table_get(&samples->items, KEY(INTERNED_MAPPING, function->binary))
				    ?: add_mapping(samples, function->binary));
	/* Perfetto tells the frames of a binary apart by their address. */
	protobuf_add_number(&item, FRAME_ADDRESS, position);
	return intern(samples, INTERNED_FRAME, KEY(INTERNED_FRAME, position), &item);
}

static uint32_t add_callstack(struct samples *samples, uint32_t node)
{
	const struct stack_set *set = &samples->trace->timeline.set;
	AUTO(text_free) struct text item = { 0 };

	do {
		vec_push(&samples->path, set->frames.items[set->nodes.items[node].frame].function);
		node = set->nodes.items[node].parent;
	} while (node);
	while (samples->path.count) {
		const uint32_t function = samples->path.items[--samples->path.count];

		protobuf_add_number(&item, CALLSTACK_FRAME,
				    table_get(&samples->items, KEY(INTERNED_FRAME, function))
					    ?: add_frame(samples, function));
	}
	const struct key key = key_of_bytes(item.chars, item.length, INTERNED_CALLSTACK);

	return table_get(&samples->items, key) ?: intern(samples, INTERNED_CALLSTACK, key, &item);
}

static uint64_t *total_of_cpu(struct samples *samples, int64_t cpu)
{
	if (!table_get(&samples->total_by_cpu, KEY(cpu, 0))) {
		vec_push(&samples->totals, 0);
		table_put(&samples->total_by_cpu, KEY(cpu, 0), samples->totals.count);
	}
	return &samples->totals.items[table_get(&samples->total_by_cpu, KEY(cpu, 0)) - 1];
}

static bool add_sample(struct samples *samples, sqlite3_stmt *row, int64_t ts, uint64_t count,
		       struct error *err)
{
	struct perfetto *trace = samples->trace;
	const uint32_t position = timeline_thread(&trace->timeline, row, SAMPLE_THREAD_ID);
	const struct timeline_thread *thread = &trace->timeline.threads.items[position];
	uint32_t node;

	if (!timeline_node(&trace->timeline, row, SAMPLE_STACK_ID, &node, err))
		return false;
	uint32_t *callstack = vec_slot(&samples->callstacks, node);

	if (!*callstack)
		*callstack = add_callstack(samples, node);
	perfetto_thread_track(trace, position);
	if (samples->interned.length)
		protobuf_add_bytes(&trace->packet, PACKET_INTERNED_DATA, &samples->interned);
	text_clear(&samples->interned);
	protobuf_add_present(&samples->message, PERF_CPU,
			     (uint32_t)sqlite3_column_int64(row, SAMPLE_CPU));
	protobuf_add_present(&samples->message, PERF_PID, (uint32_t)thread->pid);
	protobuf_add_present(&samples->message, PERF_TID, (uint32_t)thread->tid);
	protobuf_add_number(&samples->message, PERF_CALLSTACK, *callstack);
	protobuf_add_number(&samples->message, PERF_TIMEBASE_COUNT, count);
	perfetto_add_packet(trace, ts, PACKET_PERF_SAMPLE, &samples->message);
	return timeline_write_some(&trace->timeline, err);
}

/* One sample for each of the event's. Their weight adds up in a counter for each CPU. */
static bool add_as_taken(struct samples *samples, sqlite3_stmt *rows, struct error *err)
{
	struct export_job *job = samples->trace->timeline.job;
	double count = 0, sum = 0, squares = 0;

	while (db_next_row(rows)) {
		const int64_t weight = sqlite3_column_int64(rows, SAMPLE_WEIGHT);
		uint64_t *total = total_of_cpu(samples, sqlite3_column_int64(rows, SAMPLE_CPU));

		job_add(job, total, weight);
		job->has_weight = true;
		count++;
		sum += (double)weight;
		squares += (double)weight * (double)weight;
		if (!add_sample(samples, rows, sqlite3_column_int64(rows, SAMPLE_TS), *total, err))
			return false;
	}
	/* The weights' standard deviation is above a tenth of their mean. */
	if (squares * count > 1.01 * sum * sum)
		text_add(samples->trace->note,
			 "Perfetto's flame graph counts samples, and these differ in weight; its "
			 "shares are not those of 'pconv top'");
	return db_ended_well(rows, err);
}

/* Perfetto counts samples and cannot weigh them, so time is sampled anew, in even steps. */
static bool add_in_steps(struct samples *samples, sqlite3_stmt *rows, struct error *err)
{
	struct export_job *job = samples->trace->timeline.job;
	uint64_t total = 0, step = LEAST_STEP_NS;

	while (db_next_row(rows))
		job_add(job, &total, sqlite3_column_int64(rows, SAMPLE_WEIGHT));
	if (!db_ended_well(rows, err))
		return false;
	while (total / step > MOST_STEPS)
		step *= 10;
	job->has_weight = total;
	text_printf(samples->trace->note, "each sample of the trace stands for %" PRIu64 " ns",
		    step);

	uint64_t next = step / 2, left = total;

	while (db_next_row(rows)) {
		const uint64_t weight =
			MIN((uint64_t)sqlite3_column_int64(rows, SAMPLE_WEIGHT), left);
		const uint64_t ts = sqlite3_column_int64(rows, SAMPLE_TS);
		const bool is_stretch = sqlite3_column_int(rows, SAMPLE_IS_STRETCH);

		for (; next < weight; next += step)
			if (!add_sample(samples, rows, (int64_t)(ts + (is_stretch ? next : 0)),
					step, err))
				return false;
		next -= weight;
		left -= weight;
	}
	return db_ended_well(rows, err);
}

static void name_the_event(struct perfetto *trace, bool is_in_steps)
{
	AUTO(text_free) struct text timebase = { 0 };
	AUTO(text_free) struct text sample = { 0 };
	AUTO(text_free) struct text defaults = { 0 };
	AUTO_FREE char *name = xasprintf("%s%s", trace->timeline.job->selection->event->label,
					 is_in_steps ? ", ns for each sample" : "");

	protobuf_add_string(&timebase, TIMEBASE_NAME, name);
	protobuf_add_bytes(&sample, SAMPLE_DEFAULTS_TIMEBASE, &timebase);
	protobuf_add_bytes(&defaults, DEFAULTS_PERF_SAMPLE, &sample);
	perfetto_add_packet(trace, 0, PACKET_DEFAULTS, &defaults);
}

bool perfetto_add_samples(struct perfetto *trace, struct error *err)
{
	const bool is_time = selection_weighs_waits(trace->timeline.job->selection);
	AUTO_FINALIZE sqlite3_stmt *rows = timeline_samples(
		&trace->timeline, is_time ? "thread, stack_id, time" : "time", err);
	AUTO(samples_free) struct samples samples = { .trace = trace };

	name_the_event(trace, is_time);
	return rows && (is_time ? add_in_steps : add_as_taken)(&samples, rows, err);
}
