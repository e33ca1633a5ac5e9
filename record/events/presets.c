#include "record/events/presets.h"

#include "formats/perf/bpf_wait.h"

enum {
	RETURN_PROBE = 1, /* in config */
};

/* Every hit is kept, whatever -F and -c say, since a duration needs both of its ends. */
static bool add_tracepoint(struct event_list *events, const char *name, enum stack_choice stacks,
			   struct error *err)
{
	struct event *event = NULL;

	vec_each(chosen, events)
		if (chosen->tracepoint && strcmp(chosen->name, name) == 0)
			event = chosen;
	if (!event && !events_parse(events, name, &this_machine, err))
		return false;
	event = event ?: &events->items[events->count - 1];
	event->has_own_rate = true;
	event->attr.sample_period = 1;
	event->stacks = stacks;
	return true;
}

static bool add_scheduler(struct event_list *events, const struct target *target, notice_fn *notice,
			  struct error *err)
{
	if (!add_tracepoint(events, "sched:sched_switch", STACKS_ALWAYS, err) ||
	    !add_tracepoint(events, "sched:sched_waking", STACKS_ALWAYS, err) ||
	    !add_tracepoint(events, "sched:sched_wakeup_new", STACKS_ALWAYS, err))
		return fail_in(err, "--sched");
	if (target->kind != TARGET_CPUS)
		notify(notice, SEVERITY_INFO,
		       "without -a, --sched sees these threads wake each other, but can miss "
		       "wakeups by other programs, interrupts and exiting children");
	return true;
}

static bool add_system_calls(struct event_list *events, struct error *err)
{
	return (add_tracepoint(events, "raw_syscalls:sys_enter", STACKS_AS_ASKED, err) &&
		add_tracepoint(events, "raw_syscalls:sys_exit", STACKS_NEVER, err)) ||
	       fail_in(err, "--syscalls");
}

static void add_bpf_event(struct event_list *events, const char *name, enum bpf_role role)
{
	const bool is_output = role != BPF_ROLE_SWITCHES;

	vec_push(events,
		 { .attr = { .type = TYPE_SOFTWARE,
			     .config = is_output ? SOFTWARE_BPF_OUTPUT : SOFTWARE_CONTEXT_SWITCHES,
			     .sample_period = 1,
			     .sample_type = is_output ? SAMPLE_RAW : 0 },
		   .name = name,
		   .has_own_rate = true,
		   .stacks = role == BPF_ROLE_LONG_WAITS ? STACKS_ALWAYS : STACKS_NEVER,
		   .is_cpu_wide = is_output,
		   .bpf_role = role });
}

/*
 * To pass a probe on to a new thread, the kernel would read its path from that thread's memory,
 * and fail the fork. So probes watch whole CPUs wherever new threads matter.
 */
static bool add_probes(struct event_list *events, const struct sampling_options *options,
		       const struct target *target, notice_fn *notice, struct error *err)
{
	const bool is_cpu_wide = target->kind != TARGET_CPUS && !options->skips_children;
	const int64_t type = system_number(-1, "%s/uprobe/type", this_machine.pmus);

	if (type < 0)
		return fail(err, "--probe needs a kernel with CONFIG_UPROBE_EVENTS");
	vec_each(probe, &options->probes) {
		AUTO_FREE char *return_name = xasprintf("%s__return", probe->name);
		struct event event = { .attr = { .type = type,
						 .sample_period = 1,
						 .config1 = (uintptr_t)probe->path,
						 .config2 = probe->offset },
				       .name = probe->name,
				       .pmu = "uprobe",
				       .has_own_rate = true,
				       .is_cpu_wide = is_cpu_wide };

		vec_push(events, event);
		event.name = arena_strdup(&events->arena, return_name);
		event.attr.config = RETURN_PROBE;
		event.stacks = STACKS_NEVER;
		vec_push(events, event);
	}
	if (is_cpu_wide)
		notify(notice, SEVERITY_INFO,
		       "to follow new threads, probes also slow other processes that call the "
		       "function; -i avoids that");
	return true;
}

bool presets_add(struct event_list *events, const struct sampling_options *options,
		 const struct target *target, notice_fn *notice, struct error *err)
{
	if (options->has_wait_threshold) {
		add_bpf_event(events, "context-switches", BPF_ROLE_SWITCHES);
		add_bpf_event(events, BPF_LONG_WAITS_EVENT, BPF_ROLE_LONG_WAITS);
		add_bpf_event(events, BPF_SHORT_WAITS_EVENT, BPF_ROLE_SHORT_WAITS);
	}
	return (!options->wants_scheduler || add_scheduler(events, target, notice, err)) &&
	       (!options->wants_system_calls || add_system_calls(events, err)) &&
	       (!options->probes.count || add_probes(events, options, target, notice, err));
}
