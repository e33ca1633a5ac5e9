#include "record/record.h"

#include "record/bpf/waits.h"
#include "record/control.h"
#include "record/events/tracefs.h"
#include "record/machine/existing.h"
#include "record/machine/machine.h"
#include "record/readers.h"
#include "record/watch.h"

#define REVIEW_INTERVAL_NS (500 * NS_PER_MS)

struct session {
	const struct record_options *options;
	struct event_list *events;
	struct target target;
	struct control control;
	struct output output;
	struct watch watch;
	struct counters counters;
	struct rings rings;
	struct perf_description description;
	struct binaries *binaries;
	struct run_log log;
	struct readers *readers;
	struct bpf_waits *waits; /* NULL without --off-cpu-thresh */
	struct error *err;
};

/* Everything that can be refused is tried here, before anything runs or is replaced. */
static bool prepare(struct session *s)
{
	const struct record_options *options = s->options;

	if (options->sampling.has_wait_threshold) {
		s->waits = bpf_waits_load(options->sampling.wait_threshold_ns, s->err);
		if (!s->waits)
			return false;
	}
	if (!control_open(&s->control, options->control, s->err) ||
	    !target_resolve(&s->target, &options->target, options->notice, s->err) ||
	    !sampling_configure(s->events, &options->sampling, &s->target, options->notice,
				s->err) ||
	    !output_open(&s->output, options->output, s->err) ||
	    !watch_open(&s->watch, &s->target, s->err))
		return false;
	if (options->target.command) {
		if (!workload_fork(&s->watch.workload, options->target.command,
				   output_is_standard(&s->output), &s->watch.inheritance, s->err))
			return false;
		target_set_command(&s->target, s->watch.workload.pid);
	}
	return counters_open(&s->counters, s->events, &s->target, FOR_SAMPLING, options->notice,
			     s->err) &&
	       rings_open(&s->rings, &s->counters, options->ring_size, s->err) &&
	       bpf_waits_attach(s->waits, &s->counters, s->err);
}

static bool write_header(struct session *s)
{
	s->description.command_line = s->options->command_line;
	s->description.compression_level = s->options->compression_level;
	counters_describe(&s->counters, &s->description);
	machine_describe(&s->description, s->options->sampling.clock, &s->events->arena);
	return tracing_describe(&s->description.tracing_data, s->events, s->err) &&
	       output_start(&s->output, &s->description, s->err);
}

static void write_existing(struct session *s)
{
	struct existing existing = { .output = &s->output,
				     .binaries = s->binaries,
				     .trailer.attr = &s->description.events.items[0].attr };
	bool samples_kernel = false;

	vec_each(event, &s->description.events) {
		existing.wants_data_maps |= (event->attr.flags & ATTR_MMAP_DATA) != 0;
		samples_kernel |= !(event->attr.flags & ATTR_EXCLUDE_KERNEL);
	}
	run_put_settings(s->events, &s->target, &existing.records, s->counters.items[0].id);
	if (samples_kernel && !existing_kernel(&existing))
		notify(s->options->notice, SEVERITY_WARNING,
		       "kernel functions will have no names, since /proc/kallsyms hides their "
		       "addresses; run as root, or set kernel.kptr_restrict to 0");
	if (s->options->sampling.wants_cgroups)
		existing_cgroups(&existing);
	if (s->target.kind == TARGET_CPUS)
		existing_processes(&existing);
	vec_each(pid, &s->target.pids)
		existing_process(&existing, *pid);
	existing_finish(&existing);
}

static bool has_side_band_event(const struct session *s)
{
	return s->events->items[s->events->count - 1].is_side_band;
}

/* A command's events start themselves, at its exec. */
static void switch_on(struct session *s, enum counters_choice choice)
{
	if (s->options->sampling.starts_paused)
		choice &= ~CHOOSE_MEASURING;
	if (s->target.kind != TARGET_COMMAND)
		counters_switch(&s->counters, choice, NULL, true);
}

static void begin(struct session *s)
{
	run_log_begin(&s->log, &s->target, s->options->sampling.clock);
	if (s->options->sampling.starts_paused)
		run_log_switch(&s->log, 0, false);
	switch_on(s, CHOOSE_ALL);
	if (!s->options->sampling.starts_paused)
		bpf_waits_begin(s->waits, &s->target);
}

static bool start(struct session *s)
{
	/* New tasks and maps are reported before the old are read, so that none falls between. */
	const bool starts_at_once = s->target.kind != TARGET_COMMAND && !has_side_band_event(s);

	if (starts_at_once)
		begin(s);
	else
		switch_on(s, CHOOSE_SIDE_BAND);
	write_existing(s);
	if (!output_checkpoint(&s->output))
		return output_finish(&s->output, s->err);
	s->readers = readers_start(&s->counters, &s->rings, &s->output, s->binaries,
				   s->options->threads, s->options->compression_level, s->err);
	if (!s->readers)
		return false;
	if (!starts_at_once)
		begin(s);
	return (!s->watch.workload.pid || workload_start(&s->watch.workload, s->err)) &&
	       output_keep(&s->output, s->err);
}

static void wait_for_end(struct session *s)
{
	const uint64_t delay = s->options->delay_ms * NS_PER_MS;
	uint64_t enable_at = delay ? system_time(CLOCK_MONOTONIC) + delay : WATCH_FOREVER;
	uint64_t review_at = system_time(CLOCK_MONOTONIC) + REVIEW_INTERVAL_NS;
	int alert_fd = readers_alert_fd(s->readers);

	for (;;) {
		struct pollfd others[WATCH_OTHERS] = { { .fd = s->control.fd },
						       { .fd = alert_fd } };
		const enum watch_news news =
			watch_wait(&s->watch, MIN(enable_at, review_at), others);
		const uint64_t now = system_time(CLOCK_MONOTONIC);

		if (news == WATCH_ENDED)
			return;
		if (now >= enable_at) {
			run_log_switch(&s->log, 0, true);
			counters_switch(&s->counters, CHOOSE_MEASURING, NULL, true);
			enable_at = WATCH_FOREVER;
		}
		if (now >= review_at) {
			run_log_look_at_cpus(&s->log);
			binaries_review(s->binaries);
			review_at = now + REVIEW_INTERVAL_NS;
		}
		if (others[0].revents &&
		    !control_serve(&s->control, &s->counters, &s->log, s->options->notice))
			return;
		if (others[1].revents) {
			/* A command's events end a moment before it does, or when it is setuid. */
			if (s->target.kind != TARGET_COMMAND || readers_have_failed(s->readers))
				return;
			alert_fd = -1;
		}
	}
}

static void stop(struct session *s, struct record_summary *summary)
{
	AUTO(text_free) struct text records = { 0 };

	if (!s->readers)
		return;
	if (s->output.is_pipe)
		watch_allow_interruption(&s->watch);
	counters_switch(&s->counters, CHOOSE_ALL, NULL, false);
	summary->samples = bpf_waits_end(s->waits, &s->counters, &records, s->options->notice);
	run_log_end(&s->log, &s->watch);
	readers_stop(s->readers);
	output_write(&s->output, records.chars, records.length);
	for (size_t i = s->counters.count; i--;)
		counter_release(&s->counters, &s->counters.items[i], false);
}

/* A LOST record needs a later write to its ring, so only these totals show a loss at the end. */
static void write_totals(struct session *s)
{
	AUTO(text_free) struct text records = { 0 };

	vec_each(counter, &s->counters) {
		const struct perf_trailer trailer = {
			&s->events->items[counter->event].attr,
			{ .id = counter->id, .cpu = counter->cpu, .pid = -1, .tid = -1 },
		};
		const struct perf_total total = { counter->last.value, counter->last.enabled,
						  counter->last.running };

		if (counter->is_lost_known)
			perf_put_lost_samples(&records, 0, counter->last.lost, &trailer);
		if (!counter->was_evicted)
			perf_put_update(&records, UPDATE_TOTAL, counter->id, &total, sizeof(total));
	}
	run_log_put(&s->log, &records, s->counters.items[0].id);
	output_write(&s->output, records.chars, records.length);
}

static void summarize(const struct session *s, struct record_summary *summary)
{
	AUTO_FREE uint64_t *counted = xcalloc(s->rings.count, sizeof(*counted));

	vec_each(counter, &s->counters)
		counted[counter->ring] += counter->last.lost;
	for (size_t i = 0; i < s->rings.count; i++) {
		const struct ring_totals *totals = &s->rings.items[i].totals;

		summary->samples += totals->samples;
		summary->throttles += totals->throttles;
		/* The events' totals and the LOST records are two counts of the same thing. */
		summary->lost += MAX(totals->overflowed, counted[i]) + totals->discarded;
	}
	summary->bytes = s->output.writer.size;
}

static void warn_of_idle_events(const struct session *s)
{
	AUTO_FREE struct counter *sums = xcalloc(s->events->count, sizeof(*sums));

	vec_each(counter, &s->counters) {
		sums[counter->event].last.enabled += counter->last.enabled;
		sums[counter->event].last.running += counter->last.running;
		sums[counter->event].was_evicted |= counter->was_evicted;
	}
	for (size_t i = 0; i < s->events->count; i++) {
		const struct event *event = &s->events->items[i];
		const bool was_due = sums[i].last.enabled || (event->attr.flags & ATTR_PINNED &&
							      !s->options->sampling.may_pause);
		/* A task may simply never have been on the event's CPUs. */
		const bool is_everywhere = !event->is_per_core_type && !s->target.is_cpu_subset;

		if (sums[i].was_evicted ||
		    (was_due && is_everywhere && !event->is_member && !sums[i].last.running))
			notify(s->options->notice, SEVERITY_WARNING,
			       "the PMU had no room for %s, so its samples are missing; pin or "
			       "group fewer events, "
			       "or free a counter with 'sysctl kernel.nmi_watchdog=0'",
			       event->name);
	}
}

static void warn_of_changed_cpus(const struct session *s)
{
	if (run_log_has_cpu_changes(&s->log))
		notify(s->options->notice, SEVERITY_WARNING,
		       "CPUs went offline or came online meanwhile; only those online at the start "
		       "were recorded");
}

bool record_run(const struct record_options *options, struct event_list *events,
		struct record_summary *summary, struct error *err)
{
	struct session s = { .options = options,
			     .events = events,
			     .binaries = binaries_new(options->cache, options->sampling.clock),
			     .err = err };
	bool is_good = prepare(&s) && write_header(&s) && start(&s);

	*summary = (struct record_summary){ 0 };
	if (is_good)
		wait_for_end(&s);
	stop(&s, summary);
	if (is_good) {
		write_totals(&s);
		binaries_describe(s.binaries, &s.description);
		s.output.writer.revised = &s.description;
		is_good = output_finish(&s.output, err);
		summarize(&s, summary);
		warn_of_idle_events(&s);
		warn_of_changed_cpus(&s);
	}
	output_close(&s.output);
	bpf_waits_free(s.waits);
	rings_close(&s.rings);
	counters_close(&s.counters);
	summary->status = watch_end_workload(&s.watch, options->notice);
	if (is_good && options->cache)
		binaries_keep(s.binaries, options->notice);
	binaries_free(s.binaries);
	run_log_free(&s.log);
	watch_close(&s.watch);
	control_close(&s.control);
	perf_description_free(&s.description);
	target_free(&s.target);
	return is_good;
}
