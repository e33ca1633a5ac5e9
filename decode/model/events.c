#include "decode/model/events.h"

#include "decode/model/rows.h"
#include "formats/perf/names.h"

void events_catch_up(struct events *events)
{
	while (events->list.count < events->info->events.count) {
		const uint64_t flags = events->info->events.items[events->list.count].attr.flags;

		events->has_switch_records |= (flags & ATTR_CONTEXT_SWITCH) != 0;
		events->has_deferred_chains |= (flags & ATTR_DEFER_CALLCHAIN) != 0;
		vec_push(&events->list, { 0 });
	}
}

static bool is_named(const char *name, const char *wanted)
{
	const size_t length = strlen(wanted);

	/* Modifiers and terms may follow. */
	return name && strncmp(name, wanted, length) == 0 && strchr(":/", name[length]);
}

void events_examine(struct events *events, uint32_t index)
{
	const struct perf_event *header = &events->info->events.items[index];
	const struct perf_attr *attr = &header->attr;
	struct event *event = &events->list.items[index];

	event->is_examined = true;
	if (attr->type == TYPE_TRACEPOINT) {
		event->tracepoint = tracepoint_formats_find(&events->tracing, events->info,
							    attr->config, events->diags);
		if (is_named(event->tracepoint ? event->tracepoint->name : header->name,
			     "sched:sched_switch"))
			event->role = EVENT_SCHED_SWITCH;
	} else if (attr->type == TYPE_SOFTWARE && attr->config == SOFTWARE_CONTEXT_SWITCHES) {
		event->role = EVENT_CONTEXT_SWITCH;
	} else if (attr->type == TYPE_SOFTWARE && attr->config == SOFTWARE_BPF_OUTPUT &&
		   is_named(header->name, "offcpu-time")) {
		event->role = EVENT_BPF_OFF_CPU;
	}
}

bool events_place(struct events *events, uint32_t index, uint32_t leader, uint32_t position)
{
	struct event *event = &events->list.items[index];

	if (LIKELY(event->is_placed))
		return event->leader == leader && event->position == position;
	if (table_get(&events->occupants, KEY(leader, position)))
		return false;
	table_put(&events->occupants, KEY(leader, position), index + 1);
	event->is_placed = true;
	event->leader = leader;
	event->position = position;
	return true;
}

static void store_event(struct events *events, uint32_t index, struct db_loader *loader)
{
	const struct perf_event *header = &events->info->events.items[index];
	const struct perf_attr *attr = &header->attr;
	struct event *event = &events->list.items[index];
	const bool is_frequency = attr->flags & ATTR_FREQ;
	AUTO(text_free) struct text name = { 0 };
	AUTO(text_free) struct text json = { 0 };

	if (!event->is_placed && !events_place(events, index, header->leader, header->position))
		event->leader = index;
	if (!header->name && !event->tracepoint)
		events_examine(events, index);
	if (header->name || event->tracepoint)
		text_add(&name, header->name ?: event->tracepoint->name);
	else
		perf_event_usual_name(&name, attr);
	perf_add_attr_json(&json, attr);
	db_insert(
		loader, _event, .id = DB_INT(index + 1), .recording_id = DB_INT(RECORDING_ID),
		.name = DB_BYTES(text_chars(&name)), .leader_id = DB_INT(event->leader + 1),
		.position = DB_INT(event->position), .type = DB_INT(attr->type),
		.config = DB_INT(attr->config), .pmu = DB_BYTES(perf_event_pmu(events->info, attr)),
		.unit = DB_BYTES(header->unit),
		.scale = DB_REAL_IF(header->scale != 0, header->scale),
		.sample_period =
			DB_INT_IF(!is_frequency && attr->sample_period, attr->sample_period),
		.sample_freq = DB_INT_IF(is_frequency && attr->sample_period, attr->sample_period),
		.attr = DB_TEXT(json.chars), .group_name = DB_BYTES(header->group_name),
		.sample_type = DB_INT(attr->sample_type), .read_format = DB_INT(attr->read_format),
		.flags = DB_INT(attr->flags));
}

void events_store(struct events *events, struct db_loader *loader)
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
	table_free(&events->occupants);
	tracepoint_formats_free(&events->tracing);
}
