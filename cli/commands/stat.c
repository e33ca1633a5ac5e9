#include "cli/command.h"
#include "cli/options/measure.h"
#include "cli/output/counts.h"
#include "cli/output/message.h"

enum {
	MOST_RUNS = 100000,
};

static const struct option_spec options[] = {
	{ "repeat", 'r', "RUNS", "run the command this often, and show the mean and its spread" },
	{ "interval-print", 'I', "MS", "also show the counts of each interval this long" },
	{ "output", 'o', "FILE", "write every run and interval to a recording" },
	{ 0 },
};

static bool parse_options(const struct args *args, struct count_options *out,
			  struct count_printer *printer, struct error *err)
{
	int64_t runs = 1, interval = 0;

	if (!args_integer(args, "repeat", 1, MOST_RUNS, &runs, err) ||
	    !args_integer(args, "interval-print", 1, INT32_MAX, &interval, err) ||
	    !row_options_parse(args, ALL_ROWS, &printer->options, err))
		return false;
	*out = (struct count_options){
		.runs = runs,
		.interval_ms = interval,
		.output = args_text(args, "output"),
		.command_line = args->command_line,
		.frees_output = printer->options.format != FORMAT_TABLE,
		.notice = measure_say,
		.show_interval = count_printer_interval,
		.scale = count_printer_scale,
		.context = printer,
	};
	if (out->frees_output && out->output && strcmp(out->output, "-") == 0)
		return fail(err, "-o - and --format both need standard output; give -o a file");
	if (!args->operands.count && !args_has(args, "all-cpus") && !args_has(args, "cpu") &&
	    !args_has(args, "pid") && !args_has(args, "cgroup"))
		return fail(err, "stat needs a command, or one of -a, -C, -G and -p (see 'pconv "
				 "stat --help')");
	return true;
}

static int run(const struct args *args)
{
	AUTO(event_list_free) struct event_list events = { 0 };
	AUTO(count_printer_close) struct count_printer printer = { 0 };
	AUTO(count_results_free) struct count_results results = { 0 };
	struct count_options chosen;
	struct error err;

	if (!parse_options(args, &chosen, &printer, &err) ||
	    !measure_options_parse(args, &events, &chosen.target, &err) ||
	    !count_printer_open(&printer, &err))
		return say_failure(&err);

	bool is_good = count_run(&chosen, &events, &results, &err);

	if (results.runs.count)
		is_good &= count_printer_totals(&printer, &events, &results, &err);
	return is_good ? results.status : say_failure(&err);
}

const struct command stat_command = {
	.name = "stat",
	.topic = TOPIC_RECORD,
	.summary = "count events while a command runs",
	.operands = "[-- COMMAND...]",
	.description =
		"Counts rather than samples. The table goes to standard error. With csv or json\n"
		"the rows go to standard output, and the command's output to standard error.\n"
		"A recording made with -o converts into the counter view. The exit status is\n"
		"that of the first run that fails.\n",
	.examples = "pconv stat -- ./program\n"
		    "pconv stat -r 10 -e task-clock,instructions -o runs.data -- ./program\n"
		    "pconv stat -I 1000 -p 1234\n",
	.options = OPTION_LISTS(measure_options, options, format_options),
	.most_operands = ANY_NUMBER,
	.runs_workload = true,
	.run = run,
};
