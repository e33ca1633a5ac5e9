#include "record/target.h"

#include "record/events/perf_open.h"
#include "record/machine/cgroup.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"

bool target_online_cpus(struct number_set *cpus, struct error *err)
{
	AUTO_FREE char *list = system_line(ONLINE_CPUS);

	return (list && number_set_parse(cpus, list)) ||
	       fail_errno(err, "cannot read " ONLINE_CPUS " (is /sys mounted?)");
}

static bool choose_cpus(struct target *target, const char *list, notice_fn *notice,
			struct error *err)
{
	AUTO(number_set_free) struct number_set wanted = { 0 };

	if (list && (!number_set_parse(&wanted, list) || !wanted.count))
		return fail(err, "-C takes CPUs such as 0,2-3, not '%s'", list);
	vec_each(cpu, &target->online)
		if (!list || number_set_has(&wanted, *cpu))
			number_set_add(&target->cpus, *cpu);
	target->is_cpu_subset = target->cpus.count < target->online.count;
	if (target->cpus.count && target->cpus.count >= wanted.count)
		return true;

	AUTO_FREE char *online = system_line(ONLINE_CPUS);

	if (!target->cpus.count)
		return fail(err, "no CPU of -C %s is online; choose from %s", list,
			    online ?: "none");
	notify(notice, SEVERITY_WARNING, "some CPUs of -C %s are left out: those online are %s",
	       list, online ?: "none");
	return true;
}

static bool add_task(struct target *target, int32_t tid, bool with_siblings, struct error *err)
{
	AUTO_FREE char *status = system_line("/proc/%d/status", tid);
	AUTO_FREE char *pid = status ? system_field(status, "Tgid") : NULL;

	if (!pid)
		return fail(err, "there is no %s %d", with_siblings ? "process" : "thread", tid);
	number_set_add(&target->pids, strtol(pid, NULL, 10));
	number_set_add(&target->threads, tid);
	if (with_siblings)
		number_set_add(&target->whole_pids, strtol(pid, NULL, 10));
	return true;
}

static bool add_tasks(struct target *target, const char *list, bool are_processes,
		      struct error *err)
{
	AUTO(number_set_free) struct number_set tasks = { 0 };

	if (list && (!number_set_parse(&tasks, list) || !tasks.count))
		return fail(err, "-%c takes ids such as 120,134, not '%s'",
			    are_processes ? 'p' : 't', list);
	vec_each(task, &tasks)
		if (!add_task(target, *task, are_processes, err))
			return false;
	return true;
}

bool target_resolve(struct target *target, const struct target_options *options, notice_fn *notice,
		    struct error *err)
{
	*target = (struct target){ .kind = TARGET_COMMAND };
	if (!target_online_cpus(&target->online, err) ||
	    !choose_cpus(target, options->cpus, notice, err))
		return false;
	if (options->cgroup && (options->pids || options->tids))
		return fail(err, "-G and -p or -t both choose tasks: give one or the other");
	if (options->cgroup && (!(target->cgroup = cgroup_find(options->cgroup, err)) ||
				!kernel_probe_cgroup(target->cgroup, target->cpus.items[0], err)))
		return false;
	if (options->pids || options->tids) {
		if (options->is_system_wide)
			return fail(err, "-a measures every task, and -p and -t only some: give "
					 "one or the other");
		target->kind = TARGET_TASKS;
		target->is_whole_processes = !options->tids;
		return add_tasks(target, options->pids, true, err) &&
		       add_tasks(target, options->tids, false, err);
	}
	if (options->is_system_wide || options->cpus || options->cgroup || !options->command) {
		target->kind = TARGET_CPUS;
		number_set_add(&target->threads, -1);
	}
	return true;
}

void target_list_threads(const struct target *target, struct number_set *threads)
{
	vec_each(pid, &target->whole_pids) {
		AUTO(name_list_free) struct name_list names = system_list("/proc/%d/task", *pid);

		vec_each(name, &names)
			number_set_add(threads, strtol(*name, NULL, 10));
	}
}

bool target_has_new_threads(const struct target *target)
{
	AUTO(number_set_free) struct number_set now = { 0 };

	target_list_threads(target, &now);
	vec_each(tid, &now)
		if (!number_set_has(&target->threads, *tid))
			return true;
	return false;
}

void target_set_command(struct target *target, int32_t pid)
{
	if (target->kind != TARGET_COMMAND)
		return;
	target->threads.count = 0;
	number_set_add(&target->threads, pid);
}

void target_free(struct target *target)
{
	free(target->cgroup);
	number_set_free(&target->online);
	number_set_free(&target->cpus);
	number_set_free(&target->pids);
	number_set_free(&target->whole_pids);
	number_set_free(&target->threads);
}
