#include "decode/text/tracepoints.h"

#include "decode/text/scheduling.h"

enum {
	FIRST_UNPAIRED = 16384, /* that are all kept; many requests can start before any ends */
};

void tracepoints_add_event(struct tracepoints *tracepoints, const char *name, bool is_thinned)
{
	struct traced_event *event = vec_add(&tracepoints->events);

	if (!name)
		return;
	const char *own = strchr(name, ':') + 1;

	event->name = arena_strndup(&tracepoints->importer->arena, name,
				    (size_t)(own - name) + strcspn(own, ":/"));
	event->is_thinned = is_thinned;
	tracepoints->has_new_events = true;
}

static bool read_field(const void *fields, const char *name, uint32_t index, int64_t *value)
{
	return trace_number(fields, name, index, value);
}

static void keep_unpaired(struct tracepoints *tracepoints, const struct sample *sample, uint64_t id,
			  const char *words)
{
	const uint64_t turn = MIN(tracepoints->unpaired.count, (size_t)FIRST_UNPAIRED);
	const struct key key = KEY(turn << 32 | sample->event, sample->thread);

	if (!table_get(&tracepoints->unpaired_index, key)) {
		(void)vec_add(&tracepoints->unpaired);
		table_put(&tracepoints->unpaired_index, key, (uint32_t)tracepoints->unpaired.count);
	}
	struct unpaired *kept =
		&tracepoints->unpaired.items[table_get(&tracepoints->unpaired_index, key) - 1];

	kept->id = id;
	kept->sample = *sample;
	kept->sample.stack = (struct sample_stack){ 0 };
	text_clear(&kept->words);
	text_add(&kept->words, words);
}

static void pair_events(struct tracepoints *tracepoints)
{
	struct model *model = tracepoints->importer->model;
	struct trace_fields fields;

	tracepoints->has_new_events = false;
	model_pair_events(model, tracepoints->events.items, tracepoints->importer->recording.arch);
	vec_each(kept, &tracepoints->unpaired) {
		if (!kept->id || !model_is_paired(model, kept->sample.event))
			continue;
		trace_parse(tracepoints->events.items[kept->sample.event].name,
			    text_chars(&kept->words), &fields);
		model_add_span_half(model, &kept->sample,
				    (struct field_reader){ read_field, &fields, kept->id });
		kept->id = 0;
	}
}

void tracepoints_add_sample(struct tracepoints *tracepoints, const struct sample *sample,
			    uint64_t id, int32_t tid, const char *words)
{
	struct model *model = tracepoints->importer->model;
	const char *event = tracepoints->events.items[sample->event].name;
	struct trace_fields fields;

	if (!event)
		return;
	trace_parse(event, words, &fields);
	if (fields.count) {
		text_clear(&tracepoints->json);
		trace_add_json(&fields, &tracepoints->json);
		model_add_fields(model, id, tracepoints->json.chars, tracepoints->json.length);
	}
	text_add_scheduling(model, event, sample, tid, &fields);
	if (tracepoints->has_new_events)
		pair_events(tracepoints);
	if (model_is_paired(model, sample->event))
		model_add_span_half(model, sample,
				    (struct field_reader){ read_field, &fields, id });
	else
		keep_unpaired(tracepoints, sample, id, words);
}

void tracepoints_free(struct tracepoints *tracepoints)
{
	vec_each(kept, &tracepoints->unpaired)
		text_free(&kept->words);
	vec_free(&tracepoints->events);
	vec_free(&tracepoints->unpaired);
	table_free(&tracepoints->unpaired_index);
	text_free(&tracepoints->json);
}
