#include "record/events/sampling.h"

#include "record/events/companions.h"
#include "record/events/perf_open.h"
#include "record/events/presets.h"

#include <inttypes.h>

/* The registers that an unwinder may need, as the kernel numbers them. */
#if defined(__x86_64__)
#define UNWIND_REGISTERS 0xff0fffULL /* the kernel refuses ds, es, fs and gs */
#elif defined(__i386__) || defined(__arm__)
#define UNWIND_REGISTERS (BIT(16) - 1)
#elif defined(__aarch64__)
#define UNWIND_REGISTERS (BIT(33) - 1)
#elif defined(__riscv) || defined(__loongarch__)
#define UNWIND_REGISTERS (BIT(32) - 1)
#elif defined(__s390x__)
#define UNWIND_REGISTERS (BIT(34) - 1)
#elif defined(__powerpc__)
#define UNWIND_REGISTERS (BIT(43) - 1)
#else
#define UNWIND_REGISTERS 0
#endif

enum {
	/* A prime far from round numbers, so that samples do not fall in step with periodic work.
	 */
	USUAL_FREQUENCY = 3881,
};

struct plan {
	struct event_list *events;
	const struct sampling_options *options;
	const struct target *target;
	struct kernel_abilities kernel;
	uint64_t most_frequency;
	notice_fn *notice;
	struct error *err;
};

static bool add_default_event(const struct plan *plan)
{
	const struct perf_attr cycles = {
		.type = TYPE_HARDWARE,
		.sample_period = 1,
		.flags = ATTR_DISABLED | ATTR_FREQ | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_GUEST,
	};
	const bool has_cycles = kernel_accepts(&cycles);

	if (!has_cycles)
		notify(plan->notice, SEVERITY_INFO,
		       "this machine cannot sample cycles, so sampling cpu-clock");
	return events_parse(plan->events, has_cycles ? "cycles" : "cpu-clock", &this_machine,
			    plan->err);
}

static bool set_rate(const struct plan *plan, struct event *event)
{
	const struct sampling_options *options = plan->options;
	struct perf_attr *attr = &event->attr;

	if (!event->has_own_rate) {
		if (options->period || (event->tracepoint && !options->frequency)) {
			attr->sample_period = options->period ?: 1;
		} else {
			attr->flags |= ATTR_FREQ;
			attr->sample_period = options->frequency == FREQUENCY_MAXIMUM
						      ? plan->most_frequency
						      : options->frequency ?: MIN(USUAL_FREQUENCY, plan->most_frequency);
		}
	}
	if (event->tracepoint && !event->has_own_rate &&
	    (attr->flags & ATTR_FREQ || attr->sample_period > 1))
		notify(plan->notice, SEVERITY_WARNING,
		       "at this rate only some hits of %s are recorded, so no waits or durations "
		       "can "
		       "be derived from it; to keep every hit, write it as %s/period=1/",
		       event->name, event->name);
	/* Asked for its period, a software event with a fixed one would sample every occurrence. */
	if (attr->flags & ATTR_FREQ || (attr->sample_period == 1 && !event->bpf_role))
		attr->sample_type |= SAMPLE_PERIOD;
	if (attr->flags & ATTR_FREQ && attr->sample_period > plan->most_frequency)
		return fail(plan->err,
			    "%" PRIu64 " Hz is above the kernel's maximum of %" PRIu64
			    " Hz; use -F max, or have "
			    "root run 'sysctl kernel.perf_event_max_sample_rate=%" PRIu64 "'",
			    attr->sample_period, plan->most_frequency, attr->sample_period);
	return true;
}

static void set_call_graph(const struct plan *plan, struct perf_attr *attr)
{
	attr->sample_type |= SAMPLE_CALLCHAIN;
	attr->sample_max_stack = plan->options->most_frames;
	/* Newer kernels deny an ordinary user even a chain that could have no kernel part. */
	if (attr->flags & ATTR_EXCLUDE_KERNEL)
		attr->flags |= ATTR_EXCLUDE_CALLCHAIN_KERNEL;
	if (plan->options->call_graph == CALL_GRAPH_DWARF) {
		attr->sample_type |= SAMPLE_REGS_USER | SAMPLE_STACK_USER;
		attr->sample_regs_user = UNWIND_REGISTERS;
		attr->sample_stack_user = plan->options->stack_bytes;
		attr->flags |= ATTR_EXCLUDE_CALLCHAIN_USER;
	}
}

static void set_fields(const struct plan *plan, struct event *event)
{
	const struct sampling_options *options = plan->options;
	struct perf_attr *attr = &event->attr;

	if (event->stacks == STACKS_ALWAYS ||
	    (event->stacks == STACKS_AS_ASKED && options->call_graph))
		set_call_graph(plan, attr);
	/* Their samples have one layout, which the recorder also writes. */
	if (event->bpf_role)
		return;
	if (event->tracepoint)
		attr->sample_type |= SAMPLE_RAW;
	if (options->wants_addresses)
		attr->sample_type |= SAMPLE_ADDR | SAMPLE_DATA_SRC;
	if (options->wants_cgroups)
		attr->sample_type |= SAMPLE_CGROUP;
	if (options->wants_weights)
		attr->sample_type |=
			plan->kernel.splits_weights ? SAMPLE_WEIGHT_STRUCT : SAMPLE_WEIGHT;
	if (options->wants_branches) {
		attr->sample_type |= SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = BRANCH_ANY;
	}
}

/* What every event has, so that all can share a ring and their records can be told apart. */
static void set_basics(const struct plan *plan, struct event *event)
{
	const bool starts_on = event->is_side_band || !plan->options->starts_paused;
	struct perf_attr *attr = &event->attr;

	attr->sample_type |= SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_CPU;
	attr->read_format |= FORMAT_ID | FORMAT_ENABLED | FORMAT_RUNNING |
			     (plan->kernel.counts_lost ? FORMAT_LOST : 0);
	attr->clockid = plan->options->clock;
	attr->flags |= ATTR_SAMPLE_ID_ALL | ATTR_USE_CLOCKID;
	/* Readers take an inherited counter for one per thread, which a CPU's is not. */
	if (!plan->options->skips_children && plan->target->kind != TARGET_CPUS &&
	    !event->is_cpu_wide)
		attr->flags |= ATTR_INHERIT;
	if (event->is_member)
		return;
	if (!starts_on || plan->target->kind != TARGET_COMMAND)
		attr->flags |= ATTR_DISABLED;
	else if (!event->is_cpu_wide) /* which no exec would start */
		attr->flags |= ATTR_DISABLED | ATTR_ENABLE_ON_EXEC;
}

static void stop_inheriting(const struct plan *plan, struct event *group, size_t size)
{
	if (group->attr.flags & ATTR_INHERIT)
		notify(plan->notice, SEVERITY_WARNING,
		       "before Linux 6.12, :S cannot follow new threads and children, so they will "
		       "be missing from %s; to include them, use -a, or -p once they have started",
		       group->name);
	for (size_t i = 0; i < size; i++)
		group[i].attr.flags &= ~ATTR_INHERIT;
}

static bool refuse_unread(const struct plan *plan, const struct event *event)
{
	return fail(plan->err,
		    "%s cannot be sampled; use 'pconv stat', or have another event read it, "
		    "as in '{slots,cycles,%s}:S'",
		    event->name, event->name);
}

static bool set_sampling(const struct plan *plan, struct event *event)
{
	set_fields(plan, event);
	return set_rate(plan, event);
}

/* perf shows the counts of such an event as samples, like those that read them. */
static void set_counting(const struct plan *plan, struct event *event, const struct event *sampler)
{
	event->attr.sample_type = sampler->attr.sample_type & ~(uint64_t)SAMPLE_BRANCH_STACK;
	event->attr.sample_period = 0;
	event->attr.flags &= ~(ATTR_FREQ | ATTR_PRECISE_MASK);
	event->wants_most_precise = false;
	if (plan->options->call_graph)
		set_call_graph(plan, &event->attr);
}

static bool configure_group(const struct plan *plan, struct event *group, size_t size)
{
	struct event *const end = group + size, *sampler = group;
	bool is_any_read = false;

	while (sampler < end && sampler->only_counts)
		sampler++;
	if (sampler == end)
		return refuse_unread(plan, end - 1);

	const bool reads_all = group->reads_group || sampler->reads_group;

	for (struct event *event = group; event < end; event++) {
		set_basics(plan, event);
		if (event->is_top_down && !reads_all)
			return refuse_unread(plan, event);
		if (event->reads_group || reads_all) {
			event->attr.sample_type |= SAMPLE_READ;
			event->attr.read_format |= size > 1 ? FORMAT_GROUP : 0;
			is_any_read = true;
		}
	}
	if (!set_sampling(plan, sampler))
		return false;
	for (struct event *event = group; event < end; event++) {
		if (event == sampler)
			continue;
		if (event->only_counts || (reads_all && !event->has_own_rate))
			set_counting(plan, event, sampler);
		else if (!set_sampling(plan, event))
			return false;
	}
	if (is_any_read && !plan->kernel.inherits_group_reads)
		stop_inheriting(plan, group, size);
	return true;
}

static struct event *add_own_event(const struct plan *plan, struct event event)
{
	event.attr.type = TYPE_SOFTWARE;
	event.attr.sample_period = 1;
	event.attr.sample_type = SAMPLE_PERIOD;
	set_basics(plan, &event);
	vec_push(plan->events, event);
	return &plan->events->items[plan->events->count - 1];
}

static struct event *add_dummy(const struct plan *plan, bool is_side_band)
{
	return add_own_event(plan,
			     (struct event){
				     .name = "dummy:u",
				     .attr = { .config = SOFTWARE_DUMMY,
					       .flags = ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV },
				     .is_side_band = is_side_band,
			     });
}

/* The first event if it is there on every chosen CPU, whatever happens, else a new one. */
static struct event *carrier(const struct plan *plan, bool needs_own, bool is_side_band)
{
	struct event *first = &plan->events->items[0];
	bool is_reliable = !(first->attr.flags & ATTR_PINNED);

	for (size_t i = 0; i < event_group_size(plan->events, 0); i++)
		is_reliable &= !first[i].cpus;
	vec_each(event, plan->events)
		is_reliable &= !(event->attr.flags & ~first->attr.flags & ATTR_INHERIT);
	return is_reliable && !needs_own ? first : add_dummy(plan, is_side_band);
}

static void add_switches(const struct plan *plan)
{
	const bool lacks_stacks = plan->options->wants_off_cpu && !plan->options->wants_scheduler;

	if (lacks_stacks && plan->kernel.shows_kernel) {
		struct event *event =
			add_own_event(plan, (struct event){
						    .name = "context-switches",
						    .attr = { .config = SOFTWARE_CONTEXT_SWITCHES,
							      .flags = ATTR_CONTEXT_SWITCH },
					    });

		set_call_graph(plan, &event->attr);
		return;
	}
	if (lacks_stacks)
		notify(plan->notice, SEVERITY_WARNING,
		       "off-CPU time will have no stacks, since they are taken in the kernel; to "
		       "get them, run as root or set kernel.perf_event_paranoid to 1");
	carrier(plan, false, false)->attr.flags |= ATTR_CONTEXT_SWITCH;
}

/* One event must report tasks and maps: everywhere, and even while sampling is paused. */
static void add_side_band(const struct plan *plan)
{
	const struct sampling_options *options = plan->options;
	const bool needs_own = options->may_pause || plan->target->is_cpu_subset ||
			       plan->target->kind == TARGET_CPUS;
	uint64_t *flags = &carrier(plan, needs_own, true)->attr.flags;

	*flags |= ATTR_MMAP | ATTR_MMAP2 | ATTR_COMM | ATTR_COMM_EXEC | ATTR_TASK;
	/* Some kernels then mark the maps of other recorders too, which makes perf crash. */
	if (options->wants_kernel_build_ids && plan->kernel.gives_build_ids)
		*flags |= ATTR_BUILD_ID;
	if (plan->kernel.reports_symbols && plan->kernel.shows_kernel)
		*flags |= ATTR_KSYMBOL;
	if (options->wants_addresses || options->call_graph == CALL_GRAPH_DWARF)
		*flags |= ATTR_MMAP_DATA;
	if (options->wants_cgroups)
		*flags |= ATTR_CGROUP;
}

bool sampling_configure(struct event_list *events, const struct sampling_options *options,
			const struct target *target, notice_fn *notice, struct error *err)
{
	struct plan plan = {
		events,
		options,
		target,
		.notice = notice,
		.err = err,
		.most_frequency = system_perf_setting("max_sample_rate", USUAL_FREQUENCY)
	};

	if (options->frequency && options->period)
		return fail(err, "-F and -c both set the rate: give one or the other");
	if (options->call_graph == CALL_GRAPH_DWARF && !UNWIND_REGISTERS)
		return fail(err,
			    "pconv cannot record DWARF call graphs on this architecture; use -g");
	if (!kernel_probe(&plan.kernel, err) || (!events->count && !add_default_event(&plan)))
		return false;
	if (!options->frequency && !options->period && plan.most_frequency < USUAL_FREQUENCY)
		notify(notice, SEVERITY_INFO,
		       "kernel.perf_event_max_sample_rate lowers the usual rate to %" PRIu64 " Hz",
		       plan.most_frequency);
	if (!presets_add(events, options, target, notice, err))
		return false;
	if (options->wants_addresses)
		companions_add_load_helpers(events, &this_machine);
	kernel_fit_events(&plan.kernel, events, notice);
	for (size_t first = 0, size; first < events->count; first += size) {
		size = event_group_size(events, first);
		if (!configure_group(&plan, &events->items[first], size))
			return false;
	}
	if (options->wants_switches || options->wants_off_cpu || options->wants_scheduler)
		add_switches(&plan);
	add_side_band(&plan);
	return true;
}
