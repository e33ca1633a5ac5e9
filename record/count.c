#include "record/count.h"

#include "record/events/descriptors.h"
#include "record/events/perf_open.h"
#include "record/machine/machine.h"
#include "record/output.h"
#include "record/run_log.h"

#include <math.h>

#define KERNEL_EVENTS "context-switches,cpu-migrations,"
#define USUAL_EVENTS(more)                                                                         \
	"task-clock," more "page-faults,cycles,instructions,branches,branch-misses"

struct session {
	const struct count_options *options;
	struct event_list *events;
	struct count_results *results;
	struct target target;
	struct output output;
	struct watch watch;
	struct counters counters;
	VEC(struct counter_reading) latest; /* beside the counters */
	struct run_log log;
	uint64_t start_ns;
	struct error *err;
};

static bool configure(struct session *s)
{
	struct kernel_abilities kernel;

	if (!kernel_probe(&kernel, s->err))
		return false;

	const char *usual = kernel.shows_kernel ? USUAL_EVENTS(KERNEL_EVENTS) : USUAL_EVENTS("");

	if (!s->events->count && !events_parse(s->events, usual, &this_machine, s->err))
		return false;
	kernel_fit_events(&kernel, s->events, s->options->notice);
	vec_each(event, s->events) {
		event->attr.sample_period = 0;
		event->attr.sample_type = SAMPLE_IDENTIFIER;
		event->attr.read_format = FORMAT_ENABLED | FORMAT_RUNNING;
		event->attr.flags &= ~ATTR_FREQ;
		if (s->target.kind != TARGET_CPUS)
			event->attr.flags |= ATTR_INHERIT;
		if (!event->is_member)
			event->attr.flags |=
				ATTR_DISABLED |
				(s->target.kind == TARGET_COMMAND ? ATTR_ENABLE_ON_EXEC : 0);
	}
	return true;
}

static void put_maps(const struct session *s, struct text *out)
{
	AUTO(number_set_free) struct number_set cpus = { 0 };
	VEC(struct perf_thread) threads = { 0 };

	vec_each(tid, &s->target.threads) {
		if (s->target.kind == TARGET_COMMAND) /* each run is another process */
			vec_push(&threads, { s->options->runs > 1 ? -1 : *tid,
					     basename(s->watch.workload.name) });
		else
			vec_push(&threads, { *tid, NULL });
	}
	vec_each(counter, &s->counters)
		number_set_add(&cpus, counter->cpu);
	perf_put_thread_map(out, threads.items, threads.count);
	perf_put_cpu_map(out, cpus.items, cpus.count);
	perf_put_stat_config(out, s->options->interval_ms);
	vec_free(&threads);
}

/* The kernel's ids differ from run to run, so the recording numbers the counters itself. */
static uint64_t recorded_id(size_t position)
{
	return position + 1;
}

static bool write_header(struct session *s)
{
	AUTO(perf_description_free)
	struct perf_description description = {
		.holds_counts = true,
		.command_line = s->options->command_line,
	};
	AUTO(text_free) struct text records = { 0 };

	counters_describe(&s->counters, &description);
	for (size_t i = 0; i < description.ids.count; i++) {
		description.ids.items[i].id = recorded_id(i);
		if (s->options->runs > 1)
			description.ids.items[i].tid = -1;
	}
	machine_describe(&description, CLOCK_MONOTONIC, &s->events->arena);
	put_maps(s, &records);
	run_put_settings(s->events, &s->target, &records, recorded_id(0));
	return output_start(&s->output, &description, s->err) &&
	       (output_write(&s->output, records.chars, records.length) ||
		output_finish(&s->output, s->err));
}

static void write_round(struct session *s, uint64_t elapsed_ns, bool is_final)
{
	AUTO(text_free) struct text records = { 0 };

	if (!s->options->output)
		return;
	for (size_t i = 0; i < s->counters.count; i++) {
		const struct counter *counter = &s->counters.items[i];
		const struct counter_reading *reading = &s->latest.items[i];

		perf_put_stat(&records, &(struct perf_stat){ recorded_id(i), counter->cpu,
							     counter->thread_index, reading->value,
							     reading->enabled, reading->running });
	}
	perf_put_stat_round(&records, &(struct perf_stat_round){ is_final, elapsed_ns });
	if (is_final)
		run_log_put(&s->log, &records, recorded_id(0));
	output_write(&s->output, records.chars, records.length);
}

static void add_part(struct count *count, const struct count_part *part)
{
	count->value += part->value;
	count->enabled += part->enabled;
	count->running += part->running;
	count->estimate += (double)part->value;
}

/*
 * Readers of a recording subtract one round from the next, even for a gauge. So its levels are
 * summed, each round's once, and the difference from `before` is the level again.
 */
static void sum_levels(const struct session *s, size_t position, bool is_interval,
		       struct counter_reading *before, struct counter_reading *now)
{
	const uint64_t level = now->value;
	const bool is_new_round = is_interval || !s->options->interval_ms;

	now->value = s->latest.items[position].value + (is_new_round ? level : 0);
	before->value = now->value - level;
}

/* Reads every counter. Gives the change since the last reading, or else the whole run's counts. */
static struct count_round read_round(struct session *s, bool is_interval)
{
	const struct count_round round = {
		.elapsed_ns = system_time(CLOCK_MONOTONIC) - s->start_ns,
		.counts = xcalloc(s->events->count, sizeof(*round.counts)),
	};
	struct count_parts parts = { 0 };

	for (size_t i = 0; i < s->counters.count; i++) {
		const struct counter *counter = &s->counters.items[i];
		struct counter_reading before =
			is_interval ? s->latest.items[i] : (struct counter_reading){ 0 };
		struct counter_reading now;

		if (!counter_read(&s->counters, counter, &now)) { /* pinned, and evicted */
			round.counts[counter->event].estimate = NAN;
			continue;
		}
		if (s->events->items[counter->event].is_gauge)
			sum_levels(s, i, is_interval, &before, &now);
		s->latest.items[i] = now;
		vec_push(&parts,
			 { counter->event, counter->cpu, counter->tid, now.value - before.value,
			   now.enabled - before.enabled, now.running - before.running });
		add_part(&round.counts[counter->event], &parts.items[parts.count - 1]);
	}
	for (size_t i = 0; i < s->events->count; i++) {
		const struct event *event = &s->events->items[i];
		/* Once its task has gone, that is the only sign of an eviction. */
		const bool has_never_run =
			event->attr.flags & ATTR_PINNED && !is_interval && !round.counts[i].running;

		if (event->is_absent || has_never_run)
			round.counts[i].estimate = NAN;
	}
	s->options->scale(s->events, &parts, round.counts, s->options->context);
	vec_free(&parts);
	return round;
}

static uint64_t show_interval(struct session *s)
{
	const struct count_round interval = read_round(s, true);

	s->options->show_interval(s->events, &interval, s->options->context);
	free(interval.counts);
	return interval.elapsed_ns;
}

static bool start_run(struct session *s)
{
	const struct count_options *options = s->options;
	const bool is_first = !s->results->runs.count;

	if (options->target.command) {
		if (!workload_fork(&s->watch.workload, options->target.command,
				   options->frees_output || output_is_standard(&s->output),
				   &s->watch.inheritance, s->err))
			return false;
		target_set_command(&s->target, s->watch.workload.pid);
	}
	if (!counters_open(&s->counters, s->events, &s->target, FOR_COUNTING, options->notice,
			   s->err))
		return false;
	if (!is_first && s->counters.count != s->latest.count)
		return fail(s->err,
			    "the counters that can be opened have changed since the first run");
	for (s->latest.count = 0; s->latest.count < s->counters.count;)
		vec_push(&s->latest, { 0 });
	if (is_first && options->output && !write_header(s))
		return false;
	run_log_begin(&s->log, &s->target, CLOCK_MONOTONIC);
	s->start_ns = s->log.run.start;
	if (s->target.kind != TARGET_COMMAND)
		counters_switch(&s->counters, CHOOSE_ALL, NULL, true);
	return (!options->target.command || workload_start(&s->watch.workload, s->err)) &&
	       (!options->output || output_keep(&s->output, s->err));
}

static uint64_t next_interval_end(const struct session *s)
{
	const uint64_t interval = s->options->interval_ms * NS_PER_MS;
	const uint64_t now = system_time(CLOCK_MONOTONIC);

	return interval ? now + interval - (now - s->start_ns) % interval : WATCH_FOREVER;
}

static void finish_run(struct session *s)
{
	while (!s->output.failure &&
	       watch_wait(&s->watch, next_interval_end(s), NULL) != WATCH_ENDED)
		write_round(s, show_interval(s), false);
	counters_switch(&s->counters, CHOOSE_ALL, NULL, false);
	run_log_end(&s->log, &s->watch);
	if (s->watch.signal && s->results->runs.count) {
		notify(s->options->notice, SEVERITY_WARNING,
		       "run %zu was interrupted, and is left out", s->results->runs.count + 1);
		return;
	}
	if (s->options->interval_ms)
		show_interval(s);

	struct count_round whole = read_round(s, false);
	const struct perf_run *run = &s->log.run;

	whole.user_ns = run->user_ns == PERF_UNKNOWN ? NAN : run->user_ns;
	whole.system_ns = run->system_ns == PERF_UNKNOWN ? NAN : run->system_ns;
	write_round(s, whole.elapsed_ns, true);
	vec_push(&s->results->runs, whole);
}

static bool run_once(struct session *s)
{
	const bool has_started = start_run(s);

	if (has_started)
		finish_run(s);
	counters_close(&s->counters);

	const int status = watch_end_workload(&s->watch, s->options->notice);

	s->results->status = s->results->status ?: status;
	return has_started;
}

bool count_run(const struct count_options *options, struct event_list *events,
	       struct count_results *results, struct error *err)
{
	struct session s = { options, events, results, .err = err };

	*results = (struct count_results){ 0 };
	if (options->runs > 1 && (!options->target.command || options->target.pids))
		return fail(err, "-r repeats a command, so it needs one, and cannot go with -p");

	bool is_good = target_resolve(&s.target, &options->target, options->notice, err) &&
		       configure(&s) &&
		       (!options->output || output_open(&s.output, options->output, err)) &&
		       watch_open(&s.watch, &s.target, err);

	for (uint32_t i = 0; is_good && i < options->runs && !s.watch.signal && !s.output.failure;
	     i++)
		is_good = run_once(&s);
	if (results->runs.count && options->output)
		is_good = output_finish(&s.output, err) && is_good;
	results->is_cpu_wide = s.target.kind == TARGET_CPUS;
	output_close(&s.output);
	watch_close(&s.watch);
	run_log_free(&s.log);
	vec_free(&s.latest);
	target_free(&s.target);
	return is_good;
}

void count_results_free(struct count_results *results)
{
	vec_each(run, &results->runs)
		free(run->counts);
	vec_free(&results->runs);
}
