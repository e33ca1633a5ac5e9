#include "decode/model/events.h"

#include "decode/model/rows.h"

static const char *keep(struct events *events, const char *text)
{
	return text ? arena_strdup(&events->arena, text) : NULL;
}

void events_describe(struct events *events, uint32_t index, const struct event_spec *spec)
{
	struct event_spec *kept = &events->list.items[index].spec;

	*kept = *spec;
	kept->name = keep(events, spec->name);
	kept->pmu = keep(events, spec->pmu);
	kept->unit = keep(events, spec->unit);
	kept->kind = keep(events, spec->kind);
	kept->weight_unit = keep(events, spec->weight_unit);
	kept->group_name = keep(events, spec->group_name);
	kept->leader = spec->position ? spec->leader : index;
	if (spec->attr) {
		struct event_attr *attr = arena_alloc(&events->arena, sizeof(*attr));

		*attr = *spec->attr;
		attr->json = keep(events, attr->json);
		kept->attr = attr;
	}
}

static void store_event(const struct events *events, uint32_t index, struct db_loader *loader)
{
	const struct event_spec *spec = &events->list.items[index].spec;
	const struct event_attr attr = spec->attr ? *spec->attr : (struct event_attr){ 0 };

	db_insert(loader, _event, .id = DB_INT(index + 1), .recording_id = DB_INT(RECORDING_ID),
		  .name = DB_BYTES(spec->name), .leader_id = DB_INT(spec->leader + 1),
		  .position = DB_INT(spec->position), .type = DB_INT_IF(spec->attr, attr.type),
		  .config = DB_INT_IF(spec->attr, attr.config), .pmu = DB_BYTES(spec->pmu),
		  .unit = DB_BYTES(spec->unit), .scale = DB_REAL_IF(spec->scale != 0, spec->scale),
		  .sample_period = DB_ID(spec->period), .sample_freq = DB_ID(spec->frequency),
		  .attr = DB_TEXT(attr.json), .group_name = DB_BYTES(spec->group_name),
		  .sample_type = DB_INT_IF(spec->attr, attr.sample_type),
		  .read_format = DB_INT_IF(spec->attr, attr.read_format),
		  .flags = DB_INT_IF(spec->attr, attr.flags), .kind = DB_TEXT(spec->kind),
		  .weight_unit = DB_TEXT(spec->weight_unit));
}

void events_store(const struct events *events, struct db_loader *loader)
{
	for (uint32_t index = 0; index < events->list.count; index++) {
		const struct weight *ends = events->list.items[index].stack_ends;

		store_event(events, index, loader);
		for (enum stack_end end = 0; end < STACK_END_COUNT; end++)
			if (ends[end].samples)
				db_insert(loader, _stack_summary, .event_id = DB_INT(index + 1),
					  .code = DB_INT(end),
					  .stack_end = DB_TEXT(stack_end_name(end)),
					  .samples = DB_INT(ends[end].samples),
					  .period = DB_INT(ends[end].period));
	}
}

void events_free(struct events *events)
{
	vec_free(&events->list);
	arena_free(&events->arena);
}
