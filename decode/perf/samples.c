/* One SAMPLE record. */
#include "decode/perf/counter_values.h"
#include "decode/perf/order/time_order.h"
#include "decode/perf/scheduling.h"
#include "decode/perf/span_samples.h"

static uint64_t period_of(const struct perf_sample *sample, const struct perf_attr *attr)
{
	if (sample->fields & SAMPLE_PERIOD)
		return sample->period;
	return attr->flags & ATTR_FREQ || !attr->sample_period ? 1 : attr->sample_period;
}

static uint32_t stream_of_sample(struct decoder *decoder, struct event_state *event,
				 const struct perf_record *record, const struct perf_origin *origin)
{
	if (record_has_id(record, origin))
		return stream_of_record(&decoder->streams, record, origin);
	if (UNLIKELY(!event->stream))
		event->stream = model_stream(decoder->model, record->event, NO_CPU, 0);
	return event->stream;
}

bool decode_sample(struct decoder *decoder, const struct perf_record *record)
{
	const struct perf_attr *attr = &decoder->info->events.items[record->event].attr;
	struct event_state *event = &decoder->events.list.items[record->event];
	struct perf_sample fields;
	const struct perf_origin *origin = &fields.origin;
	struct reading reading;
	struct sample sample;

	if (!perf_parse_sample(decoder->info, record, &fields))
		return false;
	if (UNLIKELY(!event->is_examined))
		event_states_examine(&decoder->events, record->event);
	if (UNLIKELY(event->role >= EVENT_BPF_OFF_CPU) &&
	    !unpack_bpf_sample(decoder, event, &fields))
		return false;
	if (UNLIKELY(event->is_uprobe) && is_stray_probe(decoder, record, origin))
		return true;

	/* Member by member, since clearing the whole first shows in the time of a conversion. */
	sample.event = record->event;
	sample.stream = stream_of_sample(decoder, event, record, origin);
	sample.thread = origin->fields & SAMPLE_TID
				? model_thread(decoder->model, origin->pid, origin->tid)
				: 0;
	sample.has_time = origin->fields & SAMPLE_TIME;
	sample.time = record->time;
	sample.is_time_made_up = !is_real_time(record->time);
	sample.has_cpu = origin->fields & SAMPLE_CPU;
	sample.cpu = sample.has_cpu ? (int32_t)origin->cpu : NO_CPU;
	sample.has_ip = fields.fields & SAMPLE_IP;
	sample.ip = sample.has_ip ? fields.ip : 0;
	sample.is_exact = record->misc & MISC_EXACT_IP;
	sample.mode = record->misc & MISC_MODE_MASK;
	sample.period = period_of(&fields, attr);
	sample.input_offset = record->offset;
	sample.stack =
		(struct sample_stack){ .mode = event->role == EVENT_BPF_OFF_CPU ? MODE_USER
										: sample.mode };
	if (fields.fields & STACK_FIELDS || event->role == EVENT_BPF_OFF_CPU)
		chains_build(&decoder->chains, sample.thread, attr, &fields, &sample.stack);
	sample.reading = fields.fields & SAMPLE_READ &&
					 decode_reading(decoder, record, &fields, &sample, &reading)
				 ? &reading
				 : NULL;

	const uint64_t id = model_add_sample(decoder->model, &sample);

	if (fields.fields & DETAIL_FIELDS)
		details_add(&decoder->details, &(const struct detailed_sample){
						       id, record->offset, &fields, attr, event });
	if (UNLIKELY(event->is_trace))
		decode_span_sample(decoder, event, &fields, &sample);
	if (UNLIKELY(event->role != EVENT_PLAIN))
		decode_scheduling_sample(decoder, event, &fields, &sample);
	return true;
}
