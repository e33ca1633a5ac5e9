#include "cli/options/measure.h"

#include "cli/output/message.h"

const struct option_spec measure_options[] = {
	{ "event", 'e', "EVENTS",
	  "such as cycles, '{cycles,instructions}:S' or sched:sched_switch" },
	{ "all-cpus", 'a', NULL, "measure every task on every CPU" },
	{ "cpu", 'C', "CPUS", "measure every task on these CPUs, such as 0,2-3" },
	{ "pid", 'p', "PIDS", "measure these running processes, until they end" },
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

bool measure_options_parse(const struct args *args, struct event_list *events,
			   struct target_options *target, struct error *err)
{
	*target = (struct target_options){
		.cpus = joined_list(args, "cpu", &events->arena),
		.pids = joined_list(args, "pid", &events->arena),
		.tids = joined_list(args, "tid", &events->arena),
		.is_system_wide = args_has(args, "all-cpus"),
		.command = args->operands.count ? args->operands.items : NULL,
	};
	for (const struct given_option *option = NULL; (option = args_next(args, "event", option));)
		if (!events_parse(events, option->value, &this_machine, err))
			return false;
	return true;
}

void measure_say(enum severity severity, const char *message)
{
	(severity == SEVERITY_INFO ? say_note : say_warning)("%s", message);
}
