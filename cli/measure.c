#include "cli/measure.h"

#include "cli/message.h"

const struct option_spec measure_options[] = {
	{ "event", 'e', "EVENTS",
	  "such as cycles, '{cycles,instructions}:S' or sched:sched_switch" },
	{ "all-cpus", 'a', NULL, "measure every task on every CPU" },
	{ "cpu", 'C', "CPUS", "measure every task on these CPUs, such as 0,2-3" },
	{ "pid", 'p', "PIDS", "measure these running processes, until they end" },
	{ 0 },
};

bool measure_options_parse(const struct args *args, struct event_list *events,
			   struct target_options *target, struct error *err)
{
	*target = (struct target_options){
		.cpus = args_text(args, "cpu"),
		.pids = args_text(args, "pid"),
		.tids = args_text(args, "tid"),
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
