#include "decode/perf/span_samples.h"

static const struct diag_kind stray_probe = { "probe_in_other_process", SEVERITY_INFO };

bool is_stray_probe(struct decoder *decoder, const struct perf_record *record,
		    const struct perf_origin *origin)
{
	if (!(origin->fields & SAMPLE_TID) || model_knows_process(decoder->model, origin->pid))
		return false;
	diag_note(decoder->diags, &stray_probe, record->offset,
		  "a probe was hit in process %d, which was not being recorded; left out",
		  origin->pid);
	return true;
}

static void pair_events(struct event_states *events)
{
	AUTO_FREE struct traced_event *traced = xcalloc(events->list.count, sizeof(*traced));

	for (uint32_t i = 0; i < events->list.count; i++) {
		const struct perf_event *header = &events->info->events.items[i];
		const struct event_state *event = &events->list.items[i];

		if (!event->is_examined)
			event_states_examine(events, i);
		if (event->is_trace)
			traced[i] =
				(struct traced_event){ event->tracepoint ? event->tracepoint->name
									 : header->name,
						       skips_occurrences(&header->attr) };
	}
	model_pair_events(events->model, traced, events->info->arch);
	events->paired_count = events->list.count;
}

struct payload {
	const struct tracepoint *tracepoint;
	const struct perf_sample *sample;
};

static bool read_field(const void *context, const char *field, uint32_t index, int64_t *value)
{
	const struct payload *payload = context;

	return payload->tracepoint && payload->sample->raw_size &&
	       tracepoint_element(payload->tracepoint, field, index, payload->sample->raw,
				  payload->sample->raw_size, value);
}

void decode_span_sample(struct decoder *decoder, const struct event_state *event,
			const struct perf_sample *fields, const struct sample *sample)
{
	const struct payload payload = { event->tracepoint, fields };

	/* Twice as many, or a pipe that never stops adding events would take quadratic time. */
	if (UNLIKELY(decoder->events.list.count > 2 * decoder->events.paired_count))
		pair_events(&decoder->events);
	if (model_is_paired(decoder->model, sample->event))
		model_add_span_half(decoder->model, sample,
				    (struct field_reader){ read_field, .context = &payload });
}
