#include "record/run_log.h"

#include "record/machine/task_status.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define NS_PER_MICROSECOND 1000

static const struct cpu_time unknown = { PERF_UNKNOWN, PERF_UNKNOWN };

static struct cpu_time from_ticks(int64_t user, int64_t system)
{
	const int64_t tick = NS_PER_SECOND / sysconf(_SC_CLK_TCK);

	return (struct cpu_time){ user * tick, system * tick };
}

static struct cpu_time time_of_task(int32_t pid, int32_t tid, bool with_children)
{
	struct task_status task;

	if (!task_status_read(&task, pid, tid))
		return unknown;
	return from_ticks(task.user_ticks + with_children * task.child_user_ticks,
			  task.system_ticks + with_children * task.child_system_ticks);
}

static struct cpu_time time_of_cpu(const char *stat, int32_t cpu)
{
	AUTO_FREE char *key = xasprintf("cpu%d ", cpu);
	AUTO_FREE char *line = system_field(stat, key);
	int64_t user, nice, system, hard_interrupts, soft_interrupts;

	if (!line ||
	    sscanf(line, "%" SCNd64 " %" SCNd64 " %" SCNd64 " %*s %*s %" SCNd64 " %" SCNd64, &user,
		   &nice, &system, &hard_interrupts, &soft_interrupts) != 5)
		return unknown;
	return from_ticks(user + nice, system + hard_interrupts + soft_interrupts);
}

static struct cpu_time time_of_cgroup(const char *directory)
{
	AUTO_FREE char *stat = system_line("%s/cpu.stat", directory);
	AUTO_FREE char *user = system_field(stat ?: "", "user_usec");
	AUTO_FREE char *system = system_field(stat ?: "", "system_usec");

	if (!user || !system)
		return unknown;
	return (struct cpu_time){ strtoll(user, NULL, 10) * NS_PER_MICROSECOND,
				  strtoll(system, NULL, 10) * NS_PER_MICROSECOND };
}

static struct cpu_time combine(struct cpu_time a, int sign, struct cpu_time b)
{
	if (a.user_ns == PERF_UNKNOWN || b.user_ns == PERF_UNKNOWN)
		return unknown;
	return (struct cpu_time){ MAX(a.user_ns + sign * b.user_ns, 0),
				  MAX(a.system_ns + sign * b.system_ns, 0) };
}

/* Of the tasks or CPUs that were there before the run, since they were started. */
static struct cpu_time time_of_target(const struct target *target)
{
	const struct number_set *tasks =
		target->is_whole_processes ? &target->pids : &target->threads;
	struct cpu_time sum = { 0 };

	if (target->cgroup)
		return target->is_cpu_subset ? unknown : time_of_cgroup(target->cgroup);
	if (target->kind == TARGET_CPUS) {
		AUTO_FREE char *stat = system_line("/proc/stat");

		vec_each(cpu, &target->cpus)
			sum = combine(sum, 1, time_of_cpu(stat ?: "", *cpu));
	} else if (target->kind == TARGET_TASKS && !target->is_cpu_subset) {
		vec_each(id, tasks) {
			const int32_t tid = target->is_whole_processes ? WHOLE_PROCESS : *id;

			sum = combine(sum, 1, time_of_task(*id, tid, false));
		}
	} else {
		return unknown;
	}
	return sum;
}

static int64_t nanoseconds(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * NS_PER_MICROSECOND;
}

static struct cpu_time time_of_workload(const struct workload *workload)
{
	if (!workload->has_ended)
		return workload->pid ? time_of_task(workload->pid, WHOLE_PROCESS, true) : unknown;
	return (struct cpu_time){ nanoseconds(workload->usage.ru_utime),
				  nanoseconds(workload->usage.ru_stime) };
}

void run_log_begin(struct run_log *log, const struct target *target, clockid_t clock)
{
	static const enum perf_target kinds[] = {
		[TARGET_COMMAND] = PERF_TARGET_COMMAND,
		[TARGET_TASKS] = PERF_TARGET_TASKS,
		[TARGET_CPUS] = PERF_TARGET_CPUS,
	};

	run_log_free(log);
	*log = (struct run_log){ target, clock, .at_start = time_of_target(target) };
	vec_each(cpu, &target->online)
		number_set_add(&log->online, *cpu);
	log->run.target = target->cgroup ? PERF_TARGET_CGROUP : kinds[target->kind];
	log->run.start = system_time(clock);
}

void run_log_switch(struct run_log *log, uint64_t id, bool is_on)
{
	vec_push(&log->changes, { system_time(log->clock), is_on ? CHANGE_ENABLED : CHANGE_DISABLED,
				  PERF_UNKNOWN, id });
}

static void note_missing(struct run_log *log, const struct number_set *all,
			 const struct number_set *some, enum perf_change_kind kind)
{
	vec_each(cpu, all)
		if (!number_set_has(some, *cpu))
			vec_push(&log->changes, { system_time(log->clock), kind, *cpu, 0 });
}

void run_log_look_at_cpus(struct run_log *log)
{
	struct number_set online = { 0 };
	struct error unused;

	if (!target_online_cpus(&online, &unused)) {
		number_set_free(&online);
		return;
	}
	note_missing(log, &log->online, &online, CHANGE_CPU_OFFLINE);
	note_missing(log, &online, &log->online, CHANGE_CPU_ONLINE);
	number_set_free(&log->online);
	log->online = online;
}

void run_log_end(struct run_log *log, struct watch *watch)
{
	struct perf_run *run = &log->run;
	struct workload *workload = &watch->workload;

	run->end = system_time(log->clock);
	run_log_look_at_cpus(log);

	const bool has_ended = workload_has_ended(workload);
	const struct cpu_time command = time_of_workload(workload);
	const struct cpu_time target =
		log->target->kind == TARGET_COMMAND
			? command
			: combine(time_of_target(log->target), -1, log->at_start);

	run->was_interrupted = watch->signal != 0;
	run->pid = workload->pid ?: PERF_UNKNOWN;
	run->exit_status = has_ended ? workload->status : PERF_UNKNOWN;
	run->signal = has_ended && workload->signal ? workload->signal : PERF_UNKNOWN;
	run->user_ns = command.user_ns;
	run->system_ns = command.system_ns;
	run->target_user_ns = target.user_ns;
	run->target_system_ns = target.system_ns;
}

bool run_log_has_cpu_changes(const struct run_log *log)
{
	vec_each(change, &log->changes)
		if (change->cpu != PERF_UNKNOWN)
			return true;
	return false;
}

void run_log_put(const struct run_log *log, struct text *out, uint64_t any_id)
{
	perf_put_update(out, UPDATE_RUN, any_id, &log->run, sizeof(log->run));
	vec_each(change, &log->changes)
		perf_put_update(out, UPDATE_CHANGE, any_id, change, sizeof(*change));
}

void run_log_free(struct run_log *log)
{
	number_set_free(&log->online);
	vec_free(&log->changes);
}

static void put_metadata(struct text *out, uint64_t id, const char *key, const char *value)
{
	AUTO(text_free) struct text pair = { 0 };

	text_add_bytes(&pair, key, strlen(key) + 1);
	text_add_bytes(&pair, value, strlen(value) + 1);
	perf_put_update(out, UPDATE_METADATA, id, pair.chars, pair.length);
}

void run_put_settings(const struct event_list *events, const struct target *target,
		      struct text *out, uint64_t any_id)
{
	if (target->cgroup)
		put_metadata(out, any_id, "cgroup", target->cgroup);
	vec_each(event, events) {
		AUTO_FREE char *key = xasprintf("filter.%s", event->name);
		AUTO_FREE char *gauge_key = xasprintf("gauge.%s", event->name);

		if (event->filter)
			put_metadata(out, any_id, key, event->filter);
		if (event->is_gauge)
			put_metadata(out, any_id, gauge_key, "1");
	}
}
