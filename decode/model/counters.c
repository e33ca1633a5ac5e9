#include "decode/model/counters.h"

#include "decode/perf/kernel_release.h"
#include "decode/perf/order.h"

#include <inttypes.h>

static const struct diag_kind counter_backwards = { "counter_backwards", SEVERITY_WARNING };
static const struct diag_kind count_skipped = { "count_skipped", SEVERITY_WARNING };

/* Totals start again with each run. */
static struct counter_summary *summary_of(struct counters *counters, const struct count *count,
					  bool is_stat)
{
	uint32_t *id = &stream_at(counters->streams, count->stream)->counter_summary;
	const uint32_t run = is_stat ? counters->run + 1 : 0;

	if (!*id || counters->summaries.items[*id - 1].run != run) {
		vec_push(&counters->summaries, { .stream = count->stream,
						 .source = is_stat ? SOURCE_STAT : SOURCE_READ,
						 .run = run,
						 .format = count->format });
		*id = (uint32_t)counters->summaries.count;
	}
	return &counters->summaries.items[*id - 1];
}

static void append(struct counters *counters, const struct count *count, bool is_stat,
		   uint64_t time)
{
	struct counter_summary *summary = summary_of(counters, count, is_stat);
	struct totals *last = &summary->last;
	const struct falls fall = { 1, time, last->value, count->now.value };
	const struct delta delta = delta_advance(&last->value, count->now.value);
	const struct delta enabled = delta_advance(&last->enabled, count->now.enabled);
	const struct delta running = delta_advance(&last->running, count->now.running);

	summary->readings++;
	summary->running_above_enabled += count->now.running > count->now.enabled;
	span_include(&summary->span, time);
	if (!delta.is_known) {
		falls_include(&summary->falls, fall);
		diag_note(counters->diags, &counter_backwards, DIAG_NO_OFFSET,
			  "the running total of counter %" PRIu64
			  " fell, so that count has no delta",
			  stream_at(counters->streams, count->stream)->kernel_id);
	}
	db_append(counters->loader, _counter, .id = DB_INT(++counters->rows),
		  .stream_id = DB_INT(count->stream), .is_stat = DB_INT(is_stat),
		  .run = DB_INT_IF(is_stat, counters->run + 1),
		  .round = DB_INT_IF(is_stat, counters->round + 1), .ts = DB_TIME(time),
		  .value = DB_INT(count->now.value),
		  .enabled = DB_INT_IF(count->format & FORMAT_ENABLED, count->now.enabled),
		  .running = DB_INT_IF(count->format & FORMAT_RUNNING, count->now.running),
		  .delta = DB_DELTA(true, delta),
		  .d_enabled = DB_DELTA(count->format & FORMAT_ENABLED, enabled),
		  .d_running = DB_DELTA(count->format & FORMAT_RUNNING, running));
}

void counters_add_read(struct counters *counters, const struct perf_record *record,
		       const struct perf_read_record *read)
{
	struct streams *streams = counters->streams;
	const struct perf_info *info = streams->info;
	const uint32_t thread = tasks_thread(counters->tasks, read->pid, read->tid);

	for (uint32_t i = 0; i < read->read.count; i++) {
		const struct perf_read_value value = perf_read_value(&read->read, i);
		const uint32_t event = read->read.format & FORMAT_GROUP
					       ? info->events.items[record->event].leader + i
					       : record->event;

		if (event >= info->events.count &&
		    perf_info_find_id(info, value.id) == PERF_NO_INDEX) {
			diag_note(counters->diags, &count_skipped, record->offset,
				  "value %u of a READ record belongs to no event", i);
			continue;
		}
		/* A thread has one counter for each CPU, and only an id tells them apart. */
		const uint32_t shared = value.id ? streams_of_id(streams, value.id, event)
						 : streams_of_event(streams, event, NO_CPU,
								    (uint32_t)counters->rows + 1);
		const struct count count = {
			streams_of_thread(streams, shared, thread),
			read->read.format,
			{ true, value.value, read->read.enabled, read->read.running },
		};

		append(counters, &count, false, is_real_time(record->time) ? record->time : 0);
	}
}

/* Before 5.17, perf wrote the CPU's index in the event's map where it now writes its number. */
static int64_t cpu_of(const struct perf_info *info, uint32_t event, int32_t recorded)
{
	const struct perf_event *owner = &info->events.items[event];
	const int32_t *cpus = owner->cpus.count ? owner->cpus.items : info->cpus.items;
	const size_t count = owner->cpus.count ?: info->cpus.count;
	const char *version = NULL;

	vec_each(entry, &info->metadata)
		if (strcmp(entry->key, "version") == 0)
			version = entry->value;
	if (recorded >= 0 && info->dialect == DIALECT_PERF && release_is_before(version, 5, 17))
		recorded = (size_t)recorded < count ? cpus[recorded] : NO_CPU;
	return recorded < 0 ? NO_CPU : recorded;
}

static uint32_t thread_of(struct counters *counters, uint32_t index)
{
	const struct perf_info *info = counters->streams->info;
	const struct perf_thread *entry =
		index < info->threads.count ? &info->threads.items[index] : NULL;

	if (!entry || entry->tid <= 0)
		return 0;
	/* The map gives no pid, so each of its threads stands as a process. */
	if (entry->comm && *entry->comm)
		tasks_rename(counters->tasks,
			     &(const struct perf_comm){ entry->tid, entry->tid, entry->comm },
			     false);
	return tasks_thread(counters->tasks, entry->tid, entry->tid);
}

void counters_add_stat(struct counters *counters, const struct perf_record *record,
		       const struct perf_stat *stat)
{
	struct streams *streams = counters->streams;
	const uint32_t index = perf_info_find_id(streams->info, stat->id);

	if (index == PERF_NO_INDEX) {
		diag_note(counters->diags, &count_skipped, record->offset,
			  "a STAT record has id %" PRIu64 ", which no event has; perf writes such "
			  "a record for an event that it could not open",
			  stat->id);
		return;
	}
	const uint32_t shared = streams->of_id_index.items[index];
	struct stream *stream = stream_at(streams, shared);

	if (!stream->has_stat)
		stream->cpu = cpu_of(streams->info, stream->event, stat->cpu);
	stream->has_stat = true;
	vec_push(&counters->awaiting_round,
		 { streams_of_thread(streams, shared, thread_of(counters, stat->thread_index)),
		   FORMAT_ENABLED | FORMAT_RUNNING,
		   { true, stat->value, stat->enabled, stat->running } });
}

void counters_close_round(struct counters *counters, const struct perf_stat_round *round)
{
	vec_each(count, &counters->awaiting_round)
		append(counters, count, true, round ? round->elapsed_ns : 0);
	counters->awaiting_round.count = 0;
	counters->round++;
	if (round && round->is_final) {
		counters->run++;
		counters->round = 0;
	}
}

void counters_store(const struct counters *counters)
{
	vec_each(summary, &counters->summaries)
		counter_summary_store(summary, counters->loader);
}

void counters_free(struct counters *counters)
{
	vec_free(&counters->awaiting_round);
	vec_free(&counters->summaries);
}
