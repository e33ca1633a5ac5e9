#include "analyze/select/weights.h"

#include "formats/db/facts.h"
#include "formats/db/statement.h"

#include <inttypes.h>

static bool refuse_without_waits(const struct selection *selection, struct error *err)
{
	if (selection_has_row(selection, "finding", "\"check\" = 'sampled-tracepoint'") ||
	    selection_has_row(selection, "event",
			      "name GLOB 'sched:sched_switch*' AND sample_freq"))
		return fail(err, "sampled-tracepoint: only some of the switches were recorded, so "
				 "no wait can be timed; record with --sched");
	if (selection_has_row(selection, "off_cpu", "source = 'sched_switch'"))
		return fail(err,
			    "sched_switch shows threads leave the CPU, but their return only if "
			    "all CPUs are recorded; add --switch-events or -a");
	return fail(err, "no thread was seen to leave the CPU and return; record with --sched or "
			 "--off-cpu, or with perf's --switch-events");
}

static size_t count_recordings_with_waits(const struct selection *selection)
{
	AUTO_FREE char *sql = xasprintf(
		"SELECT count(*) FROM recording WHERE id IN (%s) AND "
		"(id IN (SELECT recording_id FROM state_profile WHERE state <> 'unknown') OR "
		"id IN (SELECT recording_id FROM off_cpu WHERE duration_ns IS NOT NULL))",
		text_chars(&selection->recording_ids));
	struct error ignored; /* the report's own query meets it too */
	int64_t count = 0;

	db_integer(selection->db, sql, &count, &ignored);
	return count;
}

bool selection_require_waits(struct selection *selection, bool takes_off_cpu, struct error *err)
{
	vec_each(event, &selection->events)
		if (!takes_off_cpu &&
		    !db_require_fact(selection->db, "thread_state", event->recording_id, err))
			return false;
	selection->recordings_with_waits = count_recordings_with_waits(selection);
	selection->shows_waits = selection->recordings_with_waits > 0;
	return selection->shows_waits || refuse_without_waits(selection, err);
}

const struct known_event *selection_cpu_event(const struct selection *selection)
{
	vec_each(event, &selection->events) {
		AUTO_FREE char *is_cpu_time =
			xasprintf("id = %" PRId64 " AND (is_clock OR generic_name GLOB '*cycles')",
				  event->id);

		if (event_has_weight(event) && selection_has_row(selection, "event", is_cpu_time))
			return event;
	}
	return NULL;
}

void selection_stand_in_for_event(struct selection *selection)
{
	static char off_cpu[] = "off-cpu", wall[] = "wall";
	const bool is_wall = selection->filters->weight == WEIGHT_WALL;

	selection->wait_event = (struct known_event){ .twin = 1,
						      .name = is_wall ? wall : off_cpu,
						      .label = is_wall ? wall : off_cpu,
						      .is_ns = true,
						      .has_plain_samples = true };
	if (!selection->event_ids.length)
		text_add(&selection->event_ids, "NULL"); /* which no id equals */
	selection->event = &selection->wait_event;
	selection->event_count = selection->recordings_with_waits;
	parameters_set_text(&selection->parameters, ":unit", "ns");
	parameters_set_integer(&selection->parameters, ":is_wall", is_wall);
}
