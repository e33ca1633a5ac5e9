#include "decode/model/waits/coverage.h"

static const struct diag_kind some_cpus = { "waits_on_some_cpus", SEVERITY_INFO };
static const struct diag_kind sums_unused = { "waits_summed_twice", SEVERITY_INFO };

/* What the events that report switches were opened on. */
struct reach {
	bool is_cpu_wide;
	size_t cpus; /* 0: any */
};

static struct reach find_reach(struct coverage *coverage, struct waits *waits,
			       const struct streams *streams, const struct watch *watch)
{
	AUTO(table_free) struct table cpus = { 0 };
	struct reach reach = { .is_cpu_wide = waits->is_cpu_wide };

	vec_each(stream, &streams->list) {
		if (stream->event >= watch->event_count || !stream->has_target ||
		    !watch->events[stream->event].reports_switches)
			continue;
		reach.is_cpu_wide |= stream->target.tid == -1;
		table_put(&coverage->targets, KEY(stream->target.tid, 0), 1);
		table_put(&cpus, KEY(stream->target.cpu, 0), 1);
	}
	reach.cpus = table_get(&cpus, KEY(NO_CPU, 0)) ? 0 : cpus.count;
	return reach;
}

static enum wait_source choose_source(const struct waits *waits, struct reach reach)
{
	if (waits->has_switches || waits->switch_rows)
		return SOURCE_SWITCH;
	if (waits->handovers && reach.is_cpu_wide)
		return SOURCE_SCHED_SWITCH;
	if (waits->timed_waits || waits->sums)
		return SOURCE_BPF;
	return waits->handovers ? SOURCE_SCHED_SWITCH : SOURCE_NONE;
}

/* A buffer that is still full at the end has no later record to report its loss with. */
static void add_closing_gaps(struct waits *waits, const struct streams *streams,
			     const struct watch *watch)
{
	vec_each(stream, &streams->list)
		if (stream->lost_total && stream->event < watch->event_count &&
		    watch->events[stream->event].counts_lost_switches)
			waits_cpu(waits, stream_cpu(streams, ID_OF(stream, &streams->list)))
				->lost_in_totals += stream->lost_total;
	vec_each(cpu, &waits->cpus)
		if (cpu->lost_in_totals > cpu->lost_in_ring)
			gaps_add(&waits->gaps, cpu->cpu, cpu->last_time, UINT64_MAX);
}

static size_t count_switched_cpus(const struct waits *waits)
{
	size_t count = 0;

	vec_each(cpu, &waits->cpus)
		count += cpu->has_switched;
	return count;
}

struct coverage coverage_find(struct waits *waits, const struct streams *streams,
			      const struct watch *watch, struct time_span samples,
			      struct time_span records, struct diags *diags)
{
	struct coverage coverage = { 0 };
	const struct reach reach = find_reach(&coverage, waits, streams, watch);
	const bool has_all_cpus = !reach.cpus || reach.cpus >= watch->online_cpus;
	struct time_span span = waits->span;

	coverage.source = choose_source(waits, reach);
	const bool has_switches = coverage.source < SOURCE_BPF;

	/* Other records may be older: their event can be on while those of the switches are off. */
	span_include(&span, samples.first);
	span_include(&span, samples.last);
	span_include(&span, watch->starts_at_exec ? records.first : watch->start);
	coverage.start = span.first ?: records.first;
	span_include(&span, records.last);
	span_include(&span, watch->end);
	coverage.end = coverage.start ? span.last : 0;

	coverage.follows_threads = has_switches && has_all_cpus &&
				   (coverage.source == SOURCE_SWITCH || reach.is_cpu_wide);
	coverage.is_whole_machine =
		coverage.follows_threads && reach.is_cpu_wide && !waits->has_missed_switch;
	/* Switch records can begin well before the tracepoints are switched on. */
	coverage.all_wakeups_since =
		coverage.is_whole_machine && waits->wakeups ? samples.first : UINT64_MAX;
	coverage.sees_busy_threads =
		watch->samples_cpu_time ||
		(coverage.is_whole_machine && count_switched_cpus(waits) >= watch->online_cpus);

	if (has_switches && !has_all_cpus)
		diag_note(diags, &some_cpus, DIAG_NO_OFFSET,
			  "switches were recorded on %zu of %u CPUs, so a wait includes any time "
			  "that its thread ran on another",
			  reach.cpus, watch->online_cpus);
	if (has_switches && waits->sums)
		diag_note(
			diags, &sums_unused, DIAG_NO_OFFSET,
			"the switches time the short waits that BPF summed, so the sums and their "
			"stacks are only in the samples of BPF's event");

	add_closing_gaps(waits, streams, watch);
	for (size_t i = 0; i < watch->pause_count; i++)
		gaps_add(&waits->gaps, NO_CPU, watch->pauses[i].from, watch->pauses[i].to);
	/* A wait that BPF timed is right whatever else is missing. */
	if (!has_switches)
		waits->gaps.count = 0;
	gaps_index(&waits->gaps);
	return coverage;
}

void coverage_free(struct coverage *coverage)
{
	table_free(&coverage->targets);
}
