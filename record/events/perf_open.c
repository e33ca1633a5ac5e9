#include "record/events/perf_open.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The highest kernel.perf_event_paranoid at which an ordinary user may do each thing. */
enum paranoia {
	ALLOWS_RAW_TRACEPOINTS = -1,
	ALLOWS_WHOLE_CPUS = 0,
	ALLOWS_KERNEL = 1,
	ALLOWS_OWN_TASKS = 2,
};

static const struct perf_attr harmless = {
	.type = TYPE_SOFTWARE,
	.config = SOFTWARE_DUMMY,
	.flags = ATTR_DISABLED | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV,
};

static int open_with(const struct perf_attr *attr, int32_t tid, int32_t cpu, int leader_fd,
		     unsigned long flags)
{
	struct perf_attr sized = *attr;

	/* Every kernel takes a longer attr than its own, so long as the rest is zero. */
	sized.size = sizeof(sized);
	return syscall(SYS_perf_event_open, &sized, tid, cpu, leader_fd,
		       flags | PERF_FLAG_FD_CLOEXEC);
}

int kernel_open_event(const struct perf_attr *attr, int32_t tid, int32_t cpu, int leader_fd)
{
	return open_with(attr, tid, cpu, leader_fd, 0);
}

int kernel_open_in_cgroup(const struct perf_attr *attr, const char *cgroup, int32_t cpu,
			  int leader_fd)
{
	AUTO_CLOSE const int directory = open(cgroup, O_RDONLY | O_CLOEXEC);

	return directory < 0 ? -1
			     : open_with(attr, directory, cpu, leader_fd, PERF_FLAG_PID_CGROUP);
}

bool kernel_probe_cgroup(const char *cgroup, int32_t cpu, struct error *err)
{
	AUTO_CLOSE const int fd = kernel_open_in_cgroup(&harmless, cgroup, cpu, -1);

	return fd >= 0 || errno == EACCES || errno == EPERM ||
	       fail(err,
		    "%s lacks the perf_event controller (%s); the kernel needs CONFIG_CGROUP_PERF, "
		    "and adds it once any controller is written to the root's "
		    "cgroup.subtree_control",
		    cgroup, strerror(errno));
}

static bool opens(const struct perf_attr *attr, int32_t tid, int32_t cpu)
{
	AUTO_CLOSE const int fd = kernel_open_event(attr, tid, cpu, -1);

	return fd >= 0;
}

bool kernel_accepts(const struct perf_attr *attr)
{
	return opens(attr, 0, -1);
}

bool kernel_has_task_ended(int32_t tid)
{
	const int number = errno;
	const bool has_ended = tid > 0 && !opens(&harmless, tid, -1) && errno == ESRCH;

	errno = number;
	return has_ended;
}

static bool accepts_with(uint64_t flags, uint64_t sample_type, uint64_t read_format)
{
	struct perf_attr attr = harmless;

	attr.flags ^= flags;
	attr.sample_type = sample_type;
	attr.read_format = read_format;
	return kernel_accepts(&attr);
}

bool kernel_probe(struct kernel_abilities *abilities, struct error *err)
{
	if (!kernel_accepts(&harmless)) {
		const struct event any = { .name = "any event", .attr = harmless };

		return kernel_explain(
			&(struct refused_event){ .event = &any, .cpu = -1, .number = errno }, err);
	}
	*abilities = (struct kernel_abilities){
		.shows_kernel = accepts_with(ATTR_EXCLUDE_KERNEL, 0, 0),
		.counts_lost = accepts_with(0, 0, FORMAT_LOST),
		.gives_build_ids = accepts_with(ATTR_BUILD_ID, 0, 0),
		.reports_symbols = accepts_with(ATTR_KSYMBOL, 0, 0),
		.inherits_group_reads = accepts_with(ATTR_INHERIT, SAMPLE_READ | SAMPLE_TID, 0),
		.splits_weights = accepts_with(0, SAMPLE_WEIGHT_STRUCT, 0),
	};
	return true;
}

static int64_t paranoia(void)
{
	return system_perf_setting("paranoid", ALLOWS_OWN_TASKS);
}

static bool happens_only_in_kernel(const struct perf_attr *attr)
{
	return attr->type == TYPE_SOFTWARE && (attr->config == SOFTWARE_CONTEXT_SWITCHES ||
					       attr->config == SOFTWARE_CPU_MIGRATIONS ||
					       attr->config == SOFTWARE_CGROUP_SWITCHES);
}

static bool counts_generic(uint32_t type, uint64_t config, int32_t cpu)
{
	struct perf_attr attr = { .type = type, .config = config, .flags = harmless.flags };

	if (opens(&attr, 0, cpu))
		return true;
	attr.flags |= ATTR_EXCLUDE_GUEST; /* Apple's PMUs insist on it */
	return opens(&attr, 0, cpu);
}

/* Arm's driver takes a core type only since Linux 6.6. Every PMU has cycles, whose config is 0. */
static void fit_core_type(struct event *event)
{
	const uint64_t core_type = event->attr.config >> EXTENDED_TYPE_SHIFT << EXTENDED_TYPE_SHIFT;

	if (event_is_generic(event) && core_type && !counts_generic(TYPE_HARDWARE, core_type, -1))
		event->attr.config -= core_type;
}

void kernel_fit_events(const struct kernel_abilities *abilities, struct event_list *events,
		       notice_fn *notice)
{
	bool is_any_restricted = false;

	vec_each(event, events) {
		fit_core_type(event);
		if (!abilities->shows_kernel && !event->has_own_modes && !event->is_uncore) {
			event_restrict_to_user(events, event);
			is_any_restricted = true;
		}
		if (happens_only_in_kernel(&event->attr) && event->attr.flags & ATTR_EXCLUDE_KERNEL)
			notify(notice, SEVERITY_WARNING,
			       "%s will show nothing: it happens only in the kernel, which is left "
			       "out",
			       event->name);
	}
	if (is_any_restricted)
		notify(notice, SEVERITY_INFO,
		       "measuring user code only, since kernel.perf_event_paranoid is %" PRId64
		       "; to include the kernel, run as root or set it to %d",
		       paranoia(), ALLOWS_KERNEL);
}

bool kernel_lacks_event(const struct refused_event *refused)
{
	const struct perf_attr *attr = &refused->event->attr;
	const int number = refused->number;
	const bool is_missing =
		number == ENOENT || number == ENODEV || number == ENXIO || number == EOPNOTSUPP;

	/* x86 answers EINVAL for some events that it lacks, as it does for a group too large. */
	if (event_is_generic(refused->event) && (is_missing || number == EINVAL))
		return !counts_generic(attr->type, attr->config, refused->cpu);
	return is_missing;
}

static bool needs_paranoia(struct error *err, const char *what, enum paranoia level)
{
	return fail(err,
		    "kernel.perf_event_paranoid is %" PRId64
		    ", which forbids %s; run as root or with "
		    "CAP_PERFMON, or have root run 'sysctl kernel.perf_event_paranoid=%d'",
		    paranoia(), what, level);
}

static bool explain_denial(const struct refused_event *refused, struct error *err)
{
	const struct perf_attr *attr = &refused->event->attr;
	const int64_t level = paranoia();

	if (refused->event->pmu && strcmp(refused->event->pmu, "uprobe") == 0)
		return fail(err, "probes need root, or CAP_SYS_ADMIN");
	if (geteuid() != 0) {
		if (refused->tid == -1 && level > ALLOWS_WHOLE_CPUS)
			return needs_paranoia(err,
					      "measuring whole CPUs (-a, -C, -G, or no command)",
					      ALLOWS_WHOLE_CPUS);
		if (!(attr->flags & ATTR_EXCLUDE_KERNEL) && level > ALLOWS_KERNEL)
			return needs_paranoia(err, "measuring the kernel", ALLOWS_KERNEL);
		if (level > ALLOWS_OWN_TASKS)
			return needs_paranoia(err, "all use of perf events", ALLOWS_OWN_TASKS);
		if (refused->tid > 0 && !opens(&harmless, refused->tid, -1))
			return fail(err,
				    "task %d belongs to another user or is protected; run as "
				    "its owner, as root or with CAP_PERFMON",
				    refused->tid);
		if (attr->sample_type & SAMPLE_RAW && level > ALLOWS_RAW_TRACEPOINTS)
			return needs_paranoia(err, "reading tracepoint data",
					      ALLOWS_RAW_TRACEPOINTS);
	}
	return fail(err,
		    "permission denied, with kernel.perf_event_paranoid at %" PRId64
		    "; in a container, "
		    "add CAP_PERFMON and allow perf_event_open in its seccomp profile",
		    level);
}

/* Finds what is wrong with an event by taking one thing away at a time. */
static bool explain_rejection(const struct refused_event *refused, struct error *err)
{
	const struct event *event = refused->event;
	struct perf_attr attr = event->attr;

	if (refused->position && opens(&attr, refused->tid, refused->cpu))
		return fail(err,
			    "it opens alone but not as member %zu of its group: the group is too "
			    "large for "
			    "the PMU, or mixes PMUs; split it into smaller groups",
			    refused->position + 1);
	attr.sample_type &= ~(uint64_t)SAMPLE_BRANCH_STACK;
	if (attr.sample_type != event->attr.sample_type && opens(&attr, refused->tid, refused->cpu))
		return fail(err, "this machine records no branch stacks with it; leave out -b");
	attr.flags &= ~ATTR_PRECISE_MASK;
	if (attr.flags != event->attr.flags && opens(&attr, refused->tid, refused->cpu))
		return fail(err, "the PMU is not that precise; use fewer p modifiers, or P");
	attr.clockid = attr.flags & ATTR_USE_CLOCKID ? CLOCK_MONOTONIC : 0;
	if (attr.clockid != event->attr.clockid && opens(&attr, refused->tid, refused->cpu))
		return fail(err, "its interrupt cannot read that clock; use -k monotonic");
	attr.flags &= ~ATTR_FREQ;
	attr.sample_period = 0;
	if (event->attr.sample_period && opens(&attr, refused->tid, refused->cpu))
		return fail(
			err,
			"its PMU can count it but not sample it at this rate; use 'pconv stat', "
			"or read it in a group such as '{cpu-clock,%s}:S'",
			event->name);
	if (!kernel_lacks_event(refused))
		return fail(err,
			    "the kernel rejects its terms or modifiers (%s); compare them with %s",
			    strerror(refused->number), this_machine.pmus);
	if (event->attr.type != TYPE_SOFTWARE && !event->tracepoint &&
	    !counts_generic(TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, -1))
		return fail(err,
			    "this machine has no hardware PMU, as is common in virtual machines; "
			    "use a software event such as cpu-clock, or enable the virtual PMU");
	return fail(err, "this machine's PMU has no such event; 'pconv list' shows those it has");
}

static bool explain(const struct refused_event *refused, struct error *err)
{
	struct rlimit files = { 0 };

	switch (refused->number) {
	case EACCES:
	case EPERM:
		return explain_denial(refused, err);
	case ENOSYS:
		return fail(err, "this kernel or sandbox has no perf_event_open; it needs "
				 "CONFIG_PERF_EVENTS");
	case EMFILE:
		getrlimit(RLIMIT_NOFILE, &files);
		return fail(err,
			    "each event takes a descriptor for each thread and CPU, and the limit "
			    "is %ju; "
			    "raise it with 'ulimit -n', or use fewer events, or -a in place of -p",
			    (uintmax_t)files.rlim_cur);
	case EBUSY:
		return fail(err, "another program has the PMU to itself; stop that program");
	case EOVERFLOW:
		return fail(err,
			    "the call chain is deeper than kernel.perf_event_max_stack (%" PRId64
			    "); ask for less, or raise it with sysctl",
			    system_perf_setting("max_stack", 0));
	default:
		return explain_rejection(refused, err);
	}
}

bool kernel_explain(const struct refused_event *refused, struct error *err)
{
	explain(refused, err);
	return fail_in(err, "cannot open %s", refused->event->name);
}
