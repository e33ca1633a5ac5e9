#include "decode/perf/watch.h"

typedef VEC(struct pause) pause_list;

static void pauses_free(pause_list *pauses)
{
	vec_free(pauses);
}

static const char *metadata(const struct perf_info *info, const char *key)
{
	vec_each(pair, &info->metadata)
		if (strcmp(pair->key, key) == 0)
			return pair->value;
	return "";
}

static bool is_switch_source(const struct event_states *events, uint32_t index)
{
	if (events->has_switch_records)
		return events->info->events.items[index].attr.flags & ATTR_CONTEXT_SWITCH;
	return events->list.items[index].role == EVENT_SCHED_SWITCH;
}

static bool is_clock(const struct perf_attr *attr)
{
	return attr->type == TYPE_SOFTWARE &&
	       (attr->config == SOFTWARE_CPU_CLOCK || attr->config == SOFTWARE_TASK_CLOCK);
}

static bool concerns_switches(const struct perf_info *info, const struct watch *watch, uint64_t id)
{
	const uint32_t index = id ? perf_info_find_id(info, id) : PERF_NO_INDEX;

	return index == PERF_NO_INDEX ||
	       watch->events[info->ids.items[index].event].reports_switches;
}

/* A recording that begins paused begins when that pause ends. */
static void find_pauses(const struct perf_info *info, struct watch *watch, pause_list *pauses)
{
	bool is_first = true, is_paused = false;

	vec_each(entry, &info->changes) {
		const struct perf_change *change = &entry->change;
		const bool is_on = change->kind == CHANGE_ENABLED;

		if ((!is_on && change->kind != CHANGE_DISABLED) ||
		    !concerns_switches(info, watch, change->id))
			continue;
		if (is_on && is_first)
			watch->start = change->time;
		else if (is_on && is_paused)
			pauses->items[pauses->count - 1].to = change->time;
		else if (!is_on && !is_paused)
			vec_push(pauses, { change->time, UINT64_MAX });
		is_first = false;
		is_paused = !is_on;
	}
	watch->pauses = pauses->items;
	watch->pause_count = pauses->count;
}

void watch_describe(struct event_states *events)
{
	const struct perf_info *info = events->info;
	AUTO_FREE struct watched_event *list = xcalloc(events->list.count, sizeof(*list));
	AUTO(pauses_free) pause_list pauses = { 0 };
	struct watch watch = {
		.events = list,
		.event_count = events->list.count,
		.online_cpus = (uint32_t)strtoul(metadata(info, "nrcpus_online"), NULL, 10),
	};

	for (uint32_t i = 0; i < watch.event_count; i++) {
		const struct perf_attr *attr = &info->events.items[i].attr;

		list[i].reports_switches = is_switch_source(events, i);
		/* A clock's total of losses also counts the periods that its timer skipped. */
		list[i].counts_lost_switches =
			!is_clock(attr) &&
			(list[i].reports_switches || events->list.items[i].role != EVENT_PLAIN);
		watch.starts_at_exec |=
			list[i].reports_switches && attr->flags & ATTR_ENABLE_ON_EXEC;
		watch.samples_cpu_time |=
			attr->sample_period && (is_clock(attr) || attr->type == TYPE_HARDWARE);
	}
	if (info->runs.count) {
		watch.start = info->runs.items[0].start;
		watch.end = info->runs.items[0].end;
	} else if (strncmp(metadata(info, "version"), "pconv ", strlen("pconv ")) == 0) {
		/* pconv reads the clocks as it starts. perf may do so long before. */
		watch.start = strtoull(metadata(info, "clock_reference_ns"), NULL, 10);
	}
	find_pauses(info, &watch, &pauses);
	model_end_scheduling(events->model, &watch);
}
