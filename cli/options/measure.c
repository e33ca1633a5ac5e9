#include "cli/options/measure.h"

#include "cli/output/message.h"

const struct option_spec measure_options[] = {
	{ "event", 'e', "EVENTS",
	  "such as cycles, '{cycles,instructions}:S' or sched:sched_switch" },
	{ "filter", 0, "EXPR", "keep only such hits of the last -e's tracepoints, as 'fd == 3'" },
	{ "all-cpus", 'a', NULL, "measure every task on every CPU" },
	{ "cpu", 'C', "CPUS", "measure every task on these CPUs, such as 0,2-3" },
	{ "pid", 'p', "PIDS", "measure these running processes, until they end" },
	{ "cgroup", 'G', "CGROUP",
	  "measure the tasks of this cgroup, on every CPU or those of -C" },
	{ 0 },
};

/* Every use of an option that takes a list, as one list; NULL if there is none. */
static const char *joined_list(const struct args *args, const char *name, struct arena *arena)
{
	AUTO(text_free) struct text list = { 0 };

	for (const struct given_option *option = NULL; (option = args_next(args, name, option));)
		text_printf(&list, "%s%s", list.length ? "," : "", option->value);
	return args_has(args, name) ? arena_strdup(arena, text_chars(&list)) : NULL;
}

/* Several filters of one event must all hold. */
static bool add_filter(struct event_list *events, size_t first, const char *filter,
		       struct error *err)
{
	bool is_used = false;

	for (size_t i = first; i < events->count; i++) {
		struct event *event = &events->items[i];

		if (!event->tracepoint)
			continue;

		AUTO_FREE char *all = event->filter
					      ? xasprintf("(%s) && (%s)", event->filter, filter)
					      : xstrdup(filter);

		event->filter = arena_strdup(&events->arena, all);
		is_used = true;
	}
	return is_used || fail(err, "--filter must follow an -e that names a tracepoint");
}

static bool parse_events(const struct args *args, struct event_list *events, struct error *err)
{
	size_t first = 0; /* of the last -e */

	vec_each(option, &args->options) {
		const bool is_event = strcmp(option->spec->name, "event") == 0;

		first = is_event ? events->count : first;
		if (is_event && !events_parse(events, option->value, &this_machine, err))
			return false;
		if (strcmp(option->spec->name, "filter") == 0 &&
		    !add_filter(events, first, option->value, err))
			return false;
	}
	return true;
}

bool measure_options_parse(const struct args *args, struct event_list *events,
			   struct target_options *target, struct error *err)
{
	*target = (struct target_options){
		.cpus = joined_list(args, "cpu", &events->arena),
		.pids = joined_list(args, "pid", &events->arena),
		.tids = joined_list(args, "tid", &events->arena),
		.cgroup = joined_list(args, "cgroup", &events->arena),
		.is_system_wide = args_has(args, "all-cpus"),
		.command = args->operands.count ? args->operands.items : NULL,
	};
	return parse_events(args, events, err);
}

void measure_say(enum severity severity, const char *message)
{
	(severity == SEVERITY_INFO ? say_note : say_warning)("%s", message);
}
