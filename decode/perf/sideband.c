/* Every record but a sample: parse it, and tell the model what it says. */
#include "decode/perf/counter_values.h"
#include "decode/perf/order/time_order.h"
#include "decode/perf/scheduling.h"
#include "formats/perf/names.h"

#include <sys/mman.h>

static const struct diag_kind maps_incomplete = { "maps_incomplete", SEVERITY_WARNING };
static const struct diag_kind not_stored = { "record_not_stored", SEVERITY_INFO };

struct sideband {
	struct decoder *decoder;
	struct model *model;
	const struct perf_info *info;
	const struct perf_record *record;
	struct perf_origin origin;
	uint64_t time; /* 0 when it has none */
};

static uint32_t running_thread(const struct sideband *s)
{
	return s->origin.fields & SAMPLE_TID ? model_thread(s->model, s->origin.pid, s->origin.tid)
					     : 0;
}

/* 0 for a record of no known event. */
static uint32_t writing_stream(const struct sideband *s)
{
	return s->record->event == PERF_NO_INDEX
		       ? 0
		       : stream_of_record(&s->decoder->streams, s->record, &s->origin);
}

static bool on_mmap(const struct sideband *s)
{
	struct perf_mmap map;

	if (!perf_parse_mmap(s->info, s->record, &map))
		return false;
	const uint16_t misc = s->record->misc;
	const struct mapping mapping = {
		.mode = misc & MISC_MODE_MASK,
		.pid = map.pid,
		.path = map.path,
		.time = s->time,
		.start = map.start,
		.size = map.size,
		.file_offset = map.pgoff,
		.is_code = map.has_prot ? map.prot & PROT_EXEC : !(misc & MISC_MMAP_DATA),
		.is_private = map.has_prot && map.flags & MAP_PRIVATE,
		.has_prot = map.has_prot,
		.prot = map.prot,
		.major = map.major,
		.minor = map.minor,
		.inode = map.inode,
		.inode_generation = map.inode_generation,
		.build_id = map.build_id,
	};

	if (misc & MISC_PROC_MAP_TIMEOUT)
		diag_note(
			s->decoder->diags, &maps_incomplete, DIAG_NO_OFFSET,
			"the recorder gave up reading the maps of pid %d, so some of its addresses "
			"have no object; record with a longer --proc-map-timeout",
			map.pid);
	model_map(s->model, &mapping);
	return true;
}

static bool on_ksymbol(const struct sideband *s)
{
	struct perf_ksymbol symbol;

	if (!perf_parse_ksymbol(s->info, s->record, &symbol))
		return false;
	model_map_kernel_function(s->model, symbol.is_removed ? NULL : symbol.name, symbol.start,
				  symbol.size, s->time);
	return true;
}

static bool on_comm(const struct sideband *s)
{
	struct perf_comm comm;

	if (!perf_parse_comm(s->info, s->record, &comm))
		return false;
	/* An exec without a time may follow the new program's maps, and must not drop them. */
	model_name_thread(s->model, comm.pid, comm.tid, comm.name,
			  s->record->misc & MISC_COMM_EXEC && s->time);
	return true;
}

static bool on_task(const struct sideband *s)
{
	struct perf_task task;

	if (!perf_parse_task(s->info, s->record, &task))
		return false;
	const uint64_t time = s->time ?: task.has_time && is_real_time(task.time) ? task.time : 0;
	/* Older recorders do not mark what they synthesize, but leave it without a time. */
	const bool is_synthesized =
		s->record->misc & MISC_FORK_SYNTHESIZED || (task.has_time && !time);

	if (s->record->type == RECORD_FORK)
		model_fork(s->model, &(const struct fork){ task.pid, task.tid, task.ppid, task.ptid,
							   is_synthesized, time });
	else
		model_exit(s->model, task.pid, task.tid, time);
	return true;
}

static bool on_throttle(const struct sideband *s)
{
	struct perf_throttle change;

	if (!perf_parse_throttle(s->info, s->record, &change))
		return false;
	struct stream_ids *streams = &s->decoder->streams;
	uint32_t event = s->record->event;
	const uint32_t stream = stream_of_id(streams, change.id, &event);
	const struct throttle_change throttle = {
		.begins = s->record->type == RECORD_THROTTLE,
		.is_by_thread = counts_by_thread(&s->info->events.items[event].attr),
		.stream = stream,
		.kernel_stream_id = change.stream_id,
		.moment = { running_thread(s), cpu_of_origin(streams, stream, &s->origin),
			    change.time },
	};

	model_add_throttle(s->model, &throttle);
	return true;
}

static enum loss_kind kind_of_loss(const struct perf_info *info, const struct perf_record *record,
				   const struct perf_origin *origin)
{
	if (record->type == RECORD_LOST)
		return LOSS_RING;
	if (record->misc & MISC_LOST_SAMPLES_FILTERED)
		return LOSS_FILTERED;
	/* A recorder leaves its own record's trailer blank but for the id. */
	if (origin->fields & SAMPLE_TIME)
		return origin->time ? LOSS_HARDWARE : LOSS_SUMMARY;
	const bool names_task = origin->fields & SAMPLE_TID && origin->tid > 0;
	const struct perf_attr *attr = &info->events.items[record->event].attr;

	return attr->read_format & FORMAT_LOST && !names_task ? LOSS_SUMMARY : LOSS_HARDWARE;
}

static bool on_lost(const struct sideband *s)
{
	struct perf_lost lost;

	if (!perf_parse_lost(s->info, s->record, &lost))
		return false;
	struct stream_ids *streams = &s->decoder->streams;
	uint32_t event = s->record->event;
	struct loss loss = { .kind = kind_of_loss(s->info, s->record, &s->origin),
			     .time = s->time,
			     .count = lost.count };

	/* A LOST record of no known event counts all the same. */
	loss.stream = lost.id && event != PERF_NO_INDEX ? stream_of_id(streams, lost.id, &event)
							: writing_stream(s);
	loss.cpu = s->time || !loss.stream ? cpu_of_origin(streams, loss.stream, &s->origin)
					   : model_stream_cpu(s->model, loss.stream);
	model_add_loss(s->model, &loss);
	return true;
}

static bool on_read(const struct sideband *s)
{
	struct perf_read_record read;

	if (!perf_parse_read(s->info, s->record, &read))
		return false;
	decode_read(s->decoder, s->record, &read);
	return true;
}

static bool on_switch(const struct sideband *s)
{
	struct perf_switch change = { 0 };

	if (!perf_parse_switch(s->info, s->record, &change))
		return false;
	const struct moment moment = {
		running_thread(s),
		cpu_of_origin(&s->decoder->streams, writing_stream(s), &s->origin), s->time
	};

	decode_switch(s->decoder, moment, s->record->misc, &change);
	return true;
}

static bool on_cgroup(const struct sideband *s)
{
	struct perf_cgroup cgroup;

	if (!perf_parse_cgroup(s->info, s->record, &cgroup))
		return false;
	details_name_cgroup(&s->decoder->details, &cgroup);
	return true;
}

/* The queue has used it already. */
static bool on_deferred(const struct sideband *s)
{
	struct perf_deferred chain;

	return perf_parse_deferred(s->info, s->record, &chain);
}

static bool on_stat(const struct sideband *s)
{
	struct perf_stat stat;

	if (!perf_parse_stat(s->info, s->record, &stat))
		return false;
	decode_stat(s->decoder, s->record, &stat);
	return true;
}

static bool on_stat_round(const struct sideband *s)
{
	struct perf_stat_round round;

	if (!perf_parse_stat_round(s->info, s->record, &round))
		return false;
	model_end_round(s->model, round.elapsed_ns, round.is_final);
	return true;
}

static bool on_unstored(const struct sideband *s)
{
	AUTO(text_free) struct text name = { 0 };

	perf_add_record_name(&name, s->record->type);
	diag_note(s->decoder->diags, &not_stored, s->record->offset,
		  "records such as %s are counted in record_count, and have no view of their own; "
		  "pconv dump shows them",
		  name.chars);
	return true;
}

typedef bool handler(const struct sideband *s);

/* The reader has dealt with the others: they describe the recording, or are unknown. */
static handler *const handlers[] = {
	[RECORD_MMAP] = on_mmap,
	[RECORD_MMAP2] = on_mmap,
	[RECORD_KSYMBOL] = on_ksymbol,
	[RECORD_COMM] = on_comm,
	[RECORD_FORK] = on_task,
	[RECORD_EXIT] = on_task,
	[RECORD_THROTTLE] = on_throttle,
	[RECORD_UNTHROTTLE] = on_throttle,
	[RECORD_LOST] = on_lost,
	[RECORD_LOST_SAMPLES] = on_lost,
	[RECORD_READ] = on_read,
	[RECORD_SWITCH] = on_switch,
	[RECORD_SWITCH_CPU_WIDE] = on_switch,
	[RECORD_CGROUP] = on_cgroup,
	[RECORD_CALLCHAIN_DEFERRED] = on_deferred,
	[RECORD_STAT] = on_stat,
	[RECORD_STAT_ROUND] = on_stat_round,
	[RECORD_AUX] = on_unstored,
	[RECORD_ITRACE_START] = on_unstored,
	[RECORD_NAMESPACES] = on_unstored,
	[RECORD_BPF_EVENT] = on_unstored,
	[RECORD_TEXT_POKE] = on_unstored,
	[RECORD_AUX_OUTPUT_HW_ID] = on_unstored,
	[RECORD_AUXTRACE_INFO] = on_unstored,
	[RECORD_AUXTRACE_ERROR] = on_unstored,
	[RECORD_BPF_METADATA] = on_unstored,
	[RECORD_SCHEDSTAT_CPU] = on_unstored,
	[RECORD_SCHEDSTAT_DOMAIN] = on_unstored,
};

static handler *handler_of(uint32_t type)
{
	switch (type) {
	case RECORD_SIMPLEPERF_DSO:
	case RECORD_SIMPLEPERF_SYMBOL:
	case RECORD_SIMPLEPERF_CALLCHAIN:
	case RECORD_SIMPLEPERF_UNWINDING:
	case RECORD_SIMPLEPERF_DEBUG:
		return on_unstored;
	default:
		return type < COUNT_OF(handlers) ? handlers[type] : NULL;
	}
}

bool decode_sideband(struct decoder *decoder, const struct perf_record *record)
{
	struct sideband s = {
		.decoder = decoder, .model = decoder->model, .info = decoder->info, .record = record
	};
	handler *const handle = handler_of(record->type);

	if (UNLIKELY(s.info->has_spe))
		spe_decode_record(decoder, record);
	if (!handle)
		return true;
	if (record->type < RECORD_FIRST_USER_TYPE) {
		if (record->event == PERF_NO_INDEX && perf_record_needs_owner(record->type))
			return true; /* the reader has diagnosed it */
		if (!perf_parse_trailer(s.info, record, &s.origin))
			s.origin.fields = 0;
		s.time = is_real_time(record->time) ? record->time : 0;
	}
	model_note_time(s.model, s.time);
	return handle(&s);
}
