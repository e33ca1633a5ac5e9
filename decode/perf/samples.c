/* One SAMPLE record: its row, and its share of every rollup. */
#include "decode/perf/decoder.h"
#include "decode/perf/order.h"

#include <inttypes.h>

enum {
	FLAG_EXACT_IP = 1 << 3,
	FLAG_STACK_END_SHIFT = 4,
};

static const struct diag_kind out_of_order = { "out_of_order", SEVERITY_INFO };

struct sample_row {
	uint32_t task, stream, ip_location;
	uint64_t period, reading;
	enum stack_end end;
};

static uint64_t period_of(const struct perf_sample *sample, const struct perf_attr *attr)
{
	if (sample->fields & SAMPLE_PERIOD)
		return sample->period;
	return attr->flags & ATTR_FREQ || !attr->sample_period ? 1 : attr->sample_period;
}

static void fill_row(struct waiting_sample *row, const struct perf_record *record,
		     const struct perf_sample *sample, const struct sample_row *made)
{
	const struct perf_origin *origin = &sample->origin;

	*row = (struct waiting_sample){
		.event = record->event,
		.task = made->task,
		.stream = made->stream,
		.ip_location = made->ip_location,
		.has_time = origin->fields & SAMPLE_TIME,
		.has_cpu = origin->fields & SAMPLE_CPU,
		.has_ip = sample->fields & SAMPLE_IP,
		.flags = (record->misc & MISC_MODE_MASK) |
			 (record->misc & MISC_EXACT_IP ? FLAG_EXACT_IP : 0) |
			 made->end << FLAG_STACK_END_SHIFT,
		.cpu = origin->fields & SAMPLE_CPU ? (int32_t)origin->cpu : 0,
		.time = record->time,
		.ip = sample->fields & SAMPLE_IP ? sample->ip : 0,
		.period = made->period,
		.reading = made->reading,
	};
}

static void share_weight(struct decoder *decoder, uint32_t event, const struct sample_row *made)
{
	struct waiting_samples *waiting = &decoder->waiting;
	const uint32_t row = (uint32_t)waiting->count;

	if (!made->reading) {
		vec_push(&waiting->shares, { event, made->task, row, .period = made->period });
		return;
	}
	vec_each(member, &decoder->readings.members)
		if (member->delta.value)
			vec_push(&waiting->shares,
				 { member->event, made->task, row, .period = member->delta.value });
}

uint32_t decode_waiting_samples(struct decoder *decoder)
{
	struct waiting_samples *waiting = &decoder->waiting;
	const size_t count = waiting->count;
	uint32_t stacks[STACK_BATCH];

	if (!count)
		return 0;
	stacks_resolve(&decoder->stacks, stacks);
	vec_each(share, &waiting->shares)
		share->stack = stacks[share->stack];
	for (size_t i = 0; i < count; i++) {
		const struct waiting_sample *row = &waiting->rows[i];

		db_append(decoder->loader, _sample, .id = DB_INT(decoder->samples - count + 1 + i),
			  .event_id = DB_INT(row->event + 1),
			  .ts = DB_INT_IF(row->has_time, row->time), .task_id = DB_ID(row->task),
			  .cpu = DB_INT_IF(row->has_cpu, row->cpu), .period = DB_INT(row->period),
			  .ip = DB_INT_IF(row->has_ip, row->ip), .stack_id = DB_ID(stacks[i]),
			  .flags = DB_INT(row->flags), .stream_id = DB_INT(row->stream),
			  .reading_id = DB_ID(row->reading),
			  .ip_frame_id = DB_ID(row->ip_location));
	}
	profile_add(&decoder->profile, waiting->shares.items, waiting->shares.count);
	waiting->count = waiting->shares.count = 0;
	return stacks[count - 1];
}

static void note_time(struct decoder *decoder, const struct perf_record *record, uint64_t time)
{
	if (UNLIKELY(time && time < decoder->sample_span.last))
		diag_note(&decoder->diags, &out_of_order, record->offset,
			  "a sample is %" PRIu64
			  " ns earlier than one before it, so sample ids are "
			  "not in time order",
			  decoder->sample_span.last - time);
	span_include(&decoder->sample_span, time);
}

bool decode_sample(struct decoder *decoder, const struct perf_record *record)
{
	const struct perf_attr *attr = &decoder->info->events.items[record->event].attr;
	struct event *event = &decoder->events.list.items[record->event];
	struct perf_sample sample;

	if (!perf_parse_sample(decoder->info, record, &sample))
		return false;
	if (UNLIKELY(!event->is_examined))
		events_examine(&decoder->events, record->event);
	if (UNLIKELY(event->role == EVENT_BPF_OFF_CPU) && sample.raw_size &&
	    !off_cpu_unpack_bpf(&decoder->tasks, &sample, decoder->info->swap, &decoder->diags))
		return false;

	struct moment moment = { .time = is_real_time(record->time) ? record->time : 0 };
	struct stack_owner owner = { .mode = record->misc & MISC_MODE_MASK, .time = moment.time };
	struct sample_row made = {
		.stream = streams_of_record(&decoder->streams, record, &sample.origin),
		.period = period_of(&sample, attr),
	};

	decoder->samples++;
	note_time(decoder, record, moment.time);
	if (LIKELY(sample.origin.fields & SAMPLE_TID)) {
		moment.thread = tasks_thread(&decoder->tasks, sample.origin.pid, sample.origin.tid);
		struct thread *thread = thread_at(&decoder->tasks, moment.thread);

		thread->samples++;
		made.task = thread->task ?: tasks_task(&decoder->tasks, moment.thread);
		owner.process = process_at(&decoder->tasks, thread->process);
	}
	if (UNLIKELY(event->role == EVENT_BPF_OFF_CPU))
		owner.mode = MODE_USER;
	made.end = chains_request(&decoder->chains, &owner, attr, &sample, &made.ip_location);
	if (sample.fields & SAMPLE_READ) {
		struct reading_sample reading = { record,	 &sample,     made.stream,
						  moment.thread, moment.time, made.period };

		made.reading = readings_add(&decoder->readings, &reading);
		made.stream = reading.stream;
	}
	moment.cpu = streams_cpu_of(&decoder->streams, made.stream, &sample.origin);

	share_weight(decoder, record->event, &made);
	fill_row(&decoder->waiting.rows[decoder->waiting.count++], record, &sample, &made);
	streams_count_sample(&decoder->streams, made.stream, moment.cpu, moment.time, made.period);
	event->stack_ends[made.end].samples++;
	event->stack_ends[made.end].period += made.period;
	if (sample.fields & DETAIL_FIELDS)
		details_add(&decoder->details,
			    &(const struct detailed_sample){ decoder->samples, record->offset,
							     &sample, attr, event, &owner });
	if (event->role != EVENT_PLAIN)
		off_cpu_add_sample(&decoder->off_cpu, moment, event, &sample,
				   decode_waiting_samples(decoder));
	else if (decoder->waiting.count == STACK_BATCH)
		decode_waiting_samples(decoder);
	return true;
}
