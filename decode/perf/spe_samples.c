#include "decode/perf/decoder.h"
#include "decode/perf/order/time_order.h"

static const struct diag_kind record_damaged = { "spe_record_damaged", SEVERITY_WARNING };
static const struct diag_kind records_lost = { "spe_records_lost", SEVERITY_WARNING };
static const struct diag_kind thread_guessed = { "spe_thread_guessed", SEVERITY_WARNING };
static const struct diag_kind time_missing = { "spe_time_missing", SEVERITY_WARNING };

enum aux_flag {
	AUX_TRUNCATED = 1 << 0,
	AUX_PARTIAL = 1 << 2,
	AUX_COLLISION = 1 << 3,
};

enum {
	ANY = -1,
	BRANCH_MISPREDICTED = 1,
	BRANCH_PREDICTED = 2,
	BIG_ENDIAN_FLAGS_AT = 62,
};

/* The kernel gives -1 for a task that has been reaped. */
static void note_id(struct table *ids, int32_t of, int32_t id)
{
	if (id == ANY)
		table_remove(ids, KEY(of, 0));
	else
		table_put(ids, KEY(of, 0), (uint32_t)id + 1);
}

static void note_task(struct spe_tasks *tasks, int32_t pid, int32_t tid)
{
	note_id(&tasks->pid_of_tid, tid, pid);
}

static void note_running(struct spe_tasks *tasks, const struct perf_origin *at, int32_t pid,
			 int32_t tid)
{
	note_task(tasks, pid, tid);
	if (at->fields & SAMPLE_CPU)
		note_id(&tasks->tid_on_cpu, (int32_t)at->cpu, tid);
}

static void follow_tasks(struct decoder *d, const struct perf_record *record)
{
	const bool is_switch =
		record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE;
	struct perf_switch change = { 0 };
	struct perf_origin at;
	struct perf_task task;
	struct perf_comm comm;

	if (record->type == RECORD_FORK && perf_parse_task(d->info, record, &task))
		note_task(&d->spe, task.pid, task.tid);
	if (record->type == RECORD_COMM && perf_parse_comm(d->info, record, &comm))
		note_task(&d->spe, comm.pid, comm.tid);
	if (!(is_switch || record->type == RECORD_ITRACE_START) ||
	    !perf_parse_trailer(d->info, record, &at) || !(at.fields & SAMPLE_TID))
		return;
	if (!is_switch || !(record->misc & MISC_SWITCH_OUT))
		note_running(&d->spe, &at, at.pid, at.tid);
	else if (perf_parse_switch(d->info, record, &change) && change.has_other)
		note_running(&d->spe, &at, change.other_pid, change.other_tid);
}

static uint32_t thread_of(struct decoder *d, const struct spe_piece *piece, uint64_t offset)
{
	int32_t tid = piece->record.tid;

	if (!piece->record.has_tid)
		tid = (int32_t)(table_get(&d->spe.tid_on_cpu, KEY(piece->origin.cpu, 0)) - 1);
	if (tid == ANY) {
		tid = piece->origin.tid;
		if (piece->origin.cpu != ANY)
			diag_note(d->diags, &thread_guessed, offset,
				  "nothing says which thread an SPE record is from, so it goes to "
				  "the first one recorded, if any; record with --switch-events");
	}
	if (tid == ANY)
		return 0;
	const uint32_t pid = table_get(&d->spe.pid_of_tid, KEY(tid, 0));

	return model_thread(d->model, pid ? (int32_t)(pid - 1) : tid, tid);
}

static uint32_t event_of_pmu(const struct perf_info *info, uint32_t type)
{
	for (uint32_t i = 0; i < info->events.count; i++)
		if (info->events.items[i].attr.type == type)
			return i;
	return PERF_NO_INDEX;
}

/* The counter that wrote to the buffer, which is looked for once. */
static uint32_t stream_of(struct decoder *d, uint32_t event, const struct perf_trace_origin *origin)
{
	const struct key key = KEY(origin->ring, event);
	uint32_t stream = table_get(&d->spe.stream_of_ring, key);

	if (stream)
		return stream;
	for (uint32_t i = 0; !stream && i < d->info->ids.count; i++)
		if (d->info->ids.items[i].event == event &&
		    d->info->ids.items[i].ring == origin->ring)
			stream = stream_of_index(&d->streams, i);
	stream = stream
			 ?: model_stream(d->model, event, origin->cpu == ANY ? NO_CPU : origin->cpu,
					 0);
	table_put(&d->spe.stream_of_ring, key, stream);
	return stream;
}

/* In the kernel's form, as this machine would write it. */
static uint64_t branch_flags(const struct spe_record *record)
{
	const bool is_missed = record->events & SPE_MISPREDICTED;

	if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
		return (uint64_t)(is_missed ? BRANCH_PREDICTED : BRANCH_MISPREDICTED)
		       << BIG_ENDIAN_FLAGS_AT;
	return is_missed ? BRANCH_MISPREDICTED : BRANCH_PREDICTED;
}

static void add_details(struct decoder *d, const struct sample *sample, uint64_t id,
			const struct spe_record *record, uint64_t midr)
{
	const uint64_t branch[] = { record->ip, record->target, branch_flags(record) };
	const struct perf_attr attr = { .branch_sample_type = BRANCH_NO_FLAGS };
	struct perf_sample fields = {
		.addr = record->address,
		.phys_addr = record->physical_address,
		.weight = record->latency,
		.data_src = spe_data_source(record, midr),
	};

	fields.fields = SAMPLE_PHYS_ADDR | (fields.addr ? SAMPLE_ADDR : 0) |
			(fields.weight ? SAMPLE_WEIGHT : 0) |
			(fields.data_src ? SAMPLE_DATA_SRC : 0);
	if (record->operation == SPE_BRANCH && record->target && !(record->events & SPE_NOT_TAKEN))
		fields.branches = (struct perf_branches){
			.count = 1, .entries = { (const uint8_t *)branch, COUNT_OF(branch), false }
		};
	details_add(&d->details,
		    &(const struct detailed_sample){ id, sample->input_offset, &fields, &attr,
						     &d->events.list.items[sample->event] });
}

static void add_sample(struct decoder *d, const struct perf_record *record)
{
	struct spe_piece piece;

	memcpy(&piece, record->body, sizeof(piece));
	const struct perf_spe_core core = perf_spe_core(d->info, piece.origin.cpu);
	const uint32_t event = event_of_pmu(d->info, core.pmu_type);

	if (piece.is_damaged || event == PERF_NO_INDEX) {
		diag_note(d->diags, &record_damaged, record->offset, "skipped an SPE record %s",
			  piece.is_damaged ? "that is not whole" : "of no recorded event");
		return;
	}
	if (!record->time)
		diag_note(
			d->diags, &time_missing, record->offset,
			"SPE records have no time, so an exec or a switch can give them the wrong "
			"names; record with ts_enable=1, and without -k");
	const struct perf_attr *attr = &d->info->events.items[event].attr;
	const enum cpu_mode mode = piece.record.is_kernel ? MODE_KERNEL : MODE_USER;
	const struct sample sample = {
		.event = event,
		.thread = thread_of(d, &piece, record->offset),
		.stream = stream_of(d, event, &piece.origin),
		.has_time = record->time,
		.has_cpu = piece.origin.cpu != ANY,
		.has_ip = true,
		.is_exact = true,
		.mode = mode,
		.cpu = piece.origin.cpu == ANY ? NO_CPU : piece.origin.cpu,
		.time = record->time,
		.ip = piece.record.ip,
		.period = attr->flags & ATTR_FREQ ? 1 : MAX(attr->sample_period, 1U),
		.stack = { .mode = mode },
		.input_offset = record->offset,
	};

	add_details(d, &sample, model_add_sample(d->model, &sample), &piece.record, core.midr);
}

static void note_losses(struct decoder *d, const struct perf_record *record)
{
	struct cursor c = cursor_over(record->body, record->size, d->info->swap);

	cursor_items(&c, 2, sizeof(uint64_t)); /* where in the buffer, and how much */
	const uint64_t flags = cursor_u64(&c);

	if (flags & (AUX_TRUNCATED | AUX_PARTIAL | AUX_COLLISION))
		diag_note(d->diags, &records_lost, record->offset,
			  "SPE dropped an unknown number of records, because %s; record with a "
			  "longer period (-c)",
			  flags & AUX_COLLISION ? "it picked an instruction while following another"
						: "its buffer was full");
}

void spe_decode_record(struct decoder *d, const struct perf_record *record)
{
	if (record->type == RECORD_AUXTRACE)
		add_sample(d, record);
	else if (record->type == RECORD_AUX)
		note_losses(d, record);
	else
		follow_tasks(d, record);
}

void spe_tasks_free(struct spe_tasks *tasks)
{
	table_free(&tasks->pid_of_tid);
	table_free(&tasks->tid_on_cpu);
	table_free(&tasks->stream_of_ring);
}
