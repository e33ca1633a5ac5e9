/* Every record but a sample: parse it, and hand it to the part that it concerns. */
#include "decode/perf/decoder.h"
#include "decode/perf/order.h"
#include "formats/perf/names.h"

static const struct diag_kind not_stored = { "record_not_stored", SEVERITY_INFO };

struct sideband {
	struct decoder *decoder;
	const struct perf_info *info;
	const struct perf_record *record;
	struct perf_origin origin;
	uint64_t time; /* 0 when it has none */
};

static uint32_t running_thread(const struct sideband *s)
{
	return s->origin.fields & SAMPLE_TID
		       ? tasks_thread(&s->decoder->tasks, s->origin.pid, s->origin.tid)
		       : 0;
}

static bool on_mmap(const struct sideband *s)
{
	struct perf_mmap map;

	if (!perf_parse_mmap(s->info, s->record, &map))
		return false;
	maps_add(&s->decoder->maps, &map, s->record->misc, s->time);
	return true;
}

static bool on_ksymbol(const struct sideband *s)
{
	struct perf_ksymbol symbol;

	if (!perf_parse_ksymbol(s->info, s->record, &symbol))
		return false;
	maps_add_ksymbol(&s->decoder->maps, &symbol, s->time);
	return true;
}

static bool on_comm(const struct sideband *s)
{
	struct perf_comm comm;

	if (!perf_parse_comm(s->info, s->record, &comm))
		return false;
	/* An exec without a time may follow the new program's maps, and must not drop them. */
	tasks_rename(&s->decoder->tasks, &comm, s->record->misc & MISC_COMM_EXEC && s->time);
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
		tasks_fork(&s->decoder->tasks, &task, is_synthesized, time);
	else
		tasks_exit(&s->decoder->tasks, &task, time);
	return true;
}

static bool on_throttle(const struct sideband *s)
{
	struct perf_throttle change;

	if (!perf_parse_throttle(s->info, s->record, &change))
		return false;
	throttles_add(&s->decoder->throttles, s->record, &s->origin, &change, running_thread(s));
	return true;
}

static bool on_lost(const struct sideband *s)
{
	struct perf_lost lost;

	if (!perf_parse_lost(s->info, s->record, &lost))
		return false;
	losses_add(&s->decoder->losses, s->record, &s->origin, &lost);
	return true;
}

static bool on_read(const struct sideband *s)
{
	struct perf_read_record read;

	if (!perf_parse_read(s->info, s->record, &read))
		return false;
	counters_add_read(&s->decoder->counters, s->record, &read);
	return true;
}

static bool on_switch(const struct sideband *s)
{
	struct streams *streams = &s->decoder->streams;
	struct perf_switch change = { 0 };

	if (!perf_parse_switch(s->info, s->record, &change))
		return false;
	const struct moment moment = { running_thread(s),
				       streams_cpu_of_record(streams, s->record, &s->origin),
				       s->time };

	off_cpu_add_switch(&s->decoder->off_cpu, moment, s->record->misc, &change);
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
	counters_add_stat(&s->decoder->counters, s->record, &stat);
	return true;
}

static bool on_stat_round(const struct sideband *s)
{
	struct perf_stat_round round;

	if (!perf_parse_stat_round(s->info, s->record, &round))
		return false;
	counters_close_round(&s->decoder->counters, &round);
	return true;
}

static bool on_unstored(const struct sideband *s)
{
	AUTO(text_free) struct text name = { 0 };

	perf_add_record_name(&name, s->record->type);
	diag_note(&s->decoder->diags, &not_stored, s->record->offset,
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
	struct sideband s = { .decoder = decoder, .info = decoder->info, .record = record };
	handler *const handle = handler_of(record->type);

	if (!handle)
		return true;
	if (record->type < RECORD_FIRST_USER_TYPE) {
		if (record->event == PERF_NO_INDEX && perf_record_needs_owner(record->type))
			return true; /* the reader has diagnosed it */
		if (!perf_parse_trailer(s.info, record, &s.origin))
			s.origin.fields = 0;
		s.time = is_real_time(record->time) ? record->time : 0;
		span_include(&decoder->record_span, s.time);
	}
	decode_waiting_samples(decoder);
	return handle(&s);
}
