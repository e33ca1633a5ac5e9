#include "decode/perf/runs.h"

#include "decode/model/rows.h"

#define DB_KNOWN(number) DB_INT_IF((number) != PERF_UNKNOWN, number)

static void store_run(struct db_loader *loader, const struct perf_run *run, size_t number)
{
	db_insert(loader, _run, .recording_id = DB_INT(RECORDING_ID), .run = DB_INT(number),
		  .start_ts = DB_INT(run->start), .end_ts = DB_INT(run->end),
		  .target = DB_INT(run->target), .was_interrupted = DB_INT(run->was_interrupted),
		  .pid = DB_KNOWN(run->pid), .exit_status = DB_KNOWN(run->exit_status),
		  .signal = DB_KNOWN(run->signal), .user_ns = DB_KNOWN(run->user_ns),
		  .system_ns = DB_KNOWN(run->system_ns),
		  .target_user_ns = DB_KNOWN(run->target_user_ns),
		  .target_system_ns = DB_KNOWN(run->target_system_ns));
}

static void store_change(const struct decoder *decoder, const struct perf_run_change *entry)
{
	const struct perf_change *change = &entry->change;
	const uint32_t index =
		change->id ? perf_info_find_id(decoder->info, change->id) : PERF_NO_INDEX;
	const uint32_t event =
		index == PERF_NO_INDEX ? 0 : decoder->info->ids.items[index].event + 1;

	db_insert(decoder->loader, _run_change, .recording_id = DB_INT(RECORDING_ID),
		  .run = DB_INT(entry->run + 1), .ts = DB_INT(change->time),
		  .kind = DB_INT(change->kind), .cpu = DB_KNOWN(change->cpu),
		  .event_id = DB_INT_IF(event, event));
}

void runs_store(const struct decoder *decoder)
{
	const struct perf_info *info = decoder->info;

	for (size_t i = 0; i < info->runs.count; i++)
		store_run(decoder->loader, &info->runs.items[i], i + 1);
	vec_each(entry, &info->changes)
		store_change(decoder, entry);
	vec_each(entry, &info->totals)
		db_insert(decoder->loader, _stream_total,
			  .stream_id =
				  DB_INT(decoder->streams.listed.items[entry->id_index].stream),
			  .value = DB_INT(entry->total.value),
			  .enabled = DB_INT(entry->total.enabled),
			  .running = DB_INT(entry->total.running));
}
