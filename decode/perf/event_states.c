#include "decode/perf/event_states.h"

#include "formats/perf/bpf_wait.h"
#include "formats/perf/names.h"

void event_states_catch_up(struct event_states *events)
{
	while (events->list.count < events->info->events.count) {
		const uint64_t flags = events->info->events.items[events->list.count].attr.flags;

		events->has_switch_records |= (flags & ATTR_CONTEXT_SWITCH) != 0;
		events->has_deferred_chains |= (flags & ATTR_DEFER_CALLCHAIN) != 0;
		vec_push(&events->list, { 0 });
		model_add_event(events->model);
	}
}

static bool is_named(const char *name, const char *wanted)
{
	const size_t length = strlen(wanted);

	/* Modifiers and terms may follow. */
	return name && strncmp(name, wanted, length) == 0 && strchr(":/", name[length]);
}

static enum event_role role_of_tracepoint(const char *name, const struct perf_attr *attr)
{
	if (is_named(name, "sched:sched_switch"))
		return skips_occurrences(attr) ? EVENT_CONTEXT_SWITCH : EVENT_SCHED_SWITCH;
	if (is_named(name, "sched:sched_waking") || is_named(name, "sched:sched_wakeup"))
		return skips_occurrences(attr) ? EVENT_PLAIN : EVENT_WAKEUP;
	return EVENT_PLAIN;
}

static enum event_role role_of_bpf_output(const char *name)
{
	if (is_named(name, "offcpu-time"))
		return EVENT_BPF_OFF_CPU;
	if (is_named(name, BPF_LONG_WAITS_EVENT))
		return EVENT_BPF_LONG_WAITS;
	return is_named(name, BPF_SHORT_WAITS_EVENT) ? EVENT_BPF_SHORT_WAITS : EVENT_PLAIN;
}

void event_states_examine(struct event_states *events, uint32_t index)
{
	const struct perf_event *header = &events->info->events.items[index];
	const struct perf_attr *attr = &header->attr;
	struct event_state *event = &events->list.items[index];
	const char *pmu = perf_event_pmu(events->info, attr) ?: "";

	event->is_examined = true;
	event->is_uprobe = strcmp(pmu, "uprobe") == 0;
	event->is_trace = event->is_uprobe || attr->type == TYPE_TRACEPOINT;
	if (attr->type == TYPE_TRACEPOINT) {
		event->tracepoint = tracepoint_formats_find(
			&events->tracing, events->info, attr->config, model_diags(events->model));
		event->role = role_of_tracepoint(
			event->tracepoint ? event->tracepoint->name : header->name, attr);
	} else if (attr->type == TYPE_SOFTWARE && attr->config == SOFTWARE_CONTEXT_SWITCHES) {
		event->role = EVENT_CONTEXT_SWITCH;
	} else if (attr->type == TYPE_SOFTWARE && attr->config == SOFTWARE_BPF_OUTPUT) {
		event->role = role_of_bpf_output(header->name);
	}
}

bool event_states_place_first(struct event_states *events, uint32_t index, uint32_t leader,
			      uint32_t position)
{
	struct event_state *event = &events->list.items[index];

	if (table_get(&events->occupants, KEY(leader, position)))
		return false;
	table_put(&events->occupants, KEY(leader, position), index + 1);
	event->is_placed = true;
	event->leader = leader;
	event->position = position;
	return true;
}

static void describe(struct event_states *events, uint32_t index)
{
	const struct perf_event *header = &events->info->events.items[index];
	const struct perf_attr *attr = &header->attr;
	struct event_state *event = &events->list.items[index];
	const bool is_frequency = attr->flags & ATTR_FREQ;
	AUTO(text_free) struct text name = { 0 };
	AUTO(text_free) struct text json = { 0 };

	if (!event->is_placed &&
	    !event_states_place(events, index, header->leader, header->position))
		event->leader = index;
	if (!header->name && !event->tracepoint)
		event_states_examine(events, index);
	if (header->name || event->tracepoint)
		text_add(&name, header->name ?: event->tracepoint->name);
	else
		perf_event_usual_name(&name, attr);
	perf_add_attr_json(&json, attr);
	const struct event_attr asked = { attr->type,	     attr->config, attr->sample_type,
					  attr->read_format, attr->flags,  json.chars };
	const struct event_spec spec = {
		.name = text_chars(&name),
		.pmu = perf_event_pmu(events->info, attr),
		.unit = header->unit,
		.group_name = header->group_name,
		.scale = header->scale,
		.period = is_frequency ? 0 : attr->sample_period,
		.frequency = is_frequency ? attr->sample_period : 0,
		.position = event->position,
		.leader = event->leader,
		.attr = &asked,
	};

	model_describe_event(events->model, index, &spec);
}

void event_states_describe(struct event_states *events)
{
	for (uint32_t index = 0; index < events->list.count; index++)
		describe(events, index);
}

void event_states_free(struct event_states *events)
{
	vec_free(&events->list);
	table_free(&events->occupants);
	tracepoint_formats_free(&events->tracing);
}
