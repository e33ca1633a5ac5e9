#include "record/record.h"
#include "cli/command.h"
#include "cli/options/measure.h"
#include "cli/options/probes.h"
#include "cli/output/message.h"
#include "formats/perf/write/build_id_cache.h"
#include "record/ring.h"

#include <inttypes.h>

enum {
	USUAL_COMPRESSION = 1,
	MOST_COMPRESSION = 22,
	MOST_THREADS = 4096,
	START_PAUSED = -1,
};

static const struct option_spec options[] = {
	{ "tid", 't', "TIDS", "record these running threads, until they end" },
	{ "no-inherit", 'i', NULL, "leave out new threads and children" },
	{ "output", 'o', "FILE", "where to write, or - for a pipe (default: perf.data)" },
	{ "freq", 'F', "HZ", "samples a second, or max (default: 3881)" },
	{ "count", 'c', "N", "sample every Nth event instead" },
	{ "stacks", 'g', NULL, "record call chains by frame pointers" },
	{ "call-graph", 0, "METHOD", "record call chains by fp[,FRAMES] or dwarf[,BYTES]" },
	{ "data", 'd', NULL, "record data addresses and their sources" },
	{ "weight", 'W', NULL, "record each sample's latency" },
	{ "branch-any", 'b', NULL, "record the last branches taken" },
	{ "all-cgroups", 0, NULL, "record each sample's cgroup" },
	{ "switch-events", 0, NULL, "record context switches" },
	{ "off-cpu", 0, NULL, "record context switches, with the stack at each switch-out" },
	{ "off-cpu-thresh", 0, "MS", "sample only waits this long, and sum the rest, with BPF" },
	{ "sched", 0, NULL, "record switches and wakeups, with their stacks" },
	{ "syscalls", 0, NULL, "record each system call's entry and exit" },
	{ "probe", 0, "BINARY:FUNCTION", "record a function's entry and return; may be repeated" },
	{ "clockid", 'k', "CLOCK", "the clock of the timestamps (default: monotonic)" },
	{ "mmap-pages", 'm', "SIZE", "each CPU's ring buffer, in pages or as 512K or 4M" },
	{ "compression-level", 'z', "[LEVEL]", "compress with zstd (default level: 1)" },
	{ "threads", 0, "[N]", "read the rings with N threads (default: one for each)" },
	{ "delay", 'D', "MS", "start sampling this much later; -1 waits for --control" },
	{ "control", 0, "CHANNEL",
	  "take enable, disable and stop from fifo:PATH[,ACK] or fd:N[,ACK]" },
	{ "no-buildid-cache", 'N', NULL, "do not copy the sampled binaries into ~/.debug" },
	{ "buildid-mmap", 0, NULL,
	  "have the kernel give build ids; may crash a running perf record" },
	{ "quiet", 'q', NULL, "say only warnings and errors" },
	{ "timestamp", 'T', NULL, "accepted as in perf; samples always have their time" },
	{ "sample-cpu", 0, NULL, "accepted as in perf; samples always have their CPU" },
	{ "running-time", 0, NULL, "accepted as in perf; group reads always have their times" },
	{ 0 },
};

static bool parse_sampling(const struct args *args, struct sampling_options *sampling,
			   struct error *err)
{
	const char *frequency = args_text(args, "freq"), *clock = args_text(args, "clockid");
	const char *call_graph = args_text(args, "call-graph");
	const char *threshold = args_text(args, "off-cpu-thresh");
	int64_t period = 0;

	*sampling = (struct sampling_options){
		.call_graph =
			args_has(args, "stacks") ? CALL_GRAPH_FRAME_POINTERS : CALL_GRAPH_NONE,
		.clock = CLOCK_MONOTONIC,
		.wants_addresses = args_has(args, "data"),
		.wants_weights = args_has(args, "weight"),
		.wants_branches = args_has(args, "branch-any"),
		.wants_cgroups = args_has(args, "all-cgroups"),
		.wants_switches = args_has(args, "switch-events"),
		.wants_off_cpu = args_has(args, "off-cpu") && !threshold, /* perf wants both */
		.wants_scheduler = args_has(args, "sched"),
		.wants_system_calls = args_has(args, "syscalls"),
		.wants_kernel_build_ids = args_has(args, "buildid-mmap"),
		.skips_children = args_has(args, "no-inherit") ||
				  (args_has(args, "tid") && !args_has(args, "pid")),
	};
	if (!args_integer(args, "count", 1, INT64_MAX, &period, err))
		return false;
	sampling->period = period;
	return (!frequency || sampling_parse_frequency(sampling, frequency, err)) &&
	       (!call_graph || sampling_parse_call_graph(sampling, call_graph, err)) &&
	       (!threshold || sampling_parse_threshold(sampling, threshold, err)) &&
	       (!clock || sampling_parse_clock(sampling, clock, err));
}

static void say_warnings_only(enum severity severity, const char *message)
{
	if (severity != SEVERITY_INFO)
		measure_say(severity, message);
}

static bool parse_options(const struct args *args, struct record_options *out, struct error *err)
{
	const char *ring_size = args_text(args, "mmap-pages");
	const bool is_thread_per_cpu = strcmp(args_text(args, "threads") ?: "", "cpu") == 0;
	int64_t level = args_has(args, "compression-level") ? USUAL_COMPRESSION : 0;
	int64_t threads = args_has(args, "threads") ? MOST_THREADS : 1, delay = 0;

	if (!parse_sampling(args, &out->sampling, err) ||
	    (ring_size && !rings_parse_size(ring_size, &out->ring_size, err)) ||
	    !args_integer(args, "compression-level", 0, MOST_COMPRESSION, &level, err) ||
	    (!is_thread_per_cpu &&
	     !args_integer(args, "threads", 1, MOST_THREADS, &threads, err)) ||
	    !args_integer(args, "delay", START_PAUSED, INT32_MAX, &delay, err))
		return false;
	out->output = args_text(args, "output") ?: "perf.data";
	out->control = args_text(args, "control");
	out->command_line = args->command_line;
	out->compression_level = level;
	out->threads = threads;
	out->delay_ms = MAX(delay, 0);
	out->sampling.starts_paused = delay;
	out->sampling.may_pause = delay || out->control;
	out->notice = args_has(args, "quiet") ? say_warnings_only : measure_say;
	return delay != START_PAUSED || out->control ||
	       fail(err, "-D -1 waits for 'enable', so it needs --control");
}

static void say_summary(const struct args *args, const struct record_summary *summary,
			const char *output)
{
	if (summary->lost)
		say_warning("some samples were lost; use a larger -m, --threads, or a lower rate");
	if (summary->throttles)
		say_warning("the kernel throttled sampling, so counts may be off; use a lower "
			    "rate, and see 'pconv check'");
	if (!args_has(args, "quiet"))
		say("pconv: wrote %s (%.2f MiB): %" PRIu64 " samples, %" PRIu64 " lost, %" PRIu64
		    " throttles",
		    strcmp(output, "-") == 0 ? "standard output" : output,
		    (double)summary->bytes / MIB(1), summary->samples, summary->lost,
		    summary->throttles);
}

static int run(const struct args *args)
{
	AUTO(event_list_free) struct event_list events = { 0 };
	AUTO_FREE char *cache =
		args_has(args, "no-buildid-cache") ? NULL : build_id_cache_default();
	struct record_options chosen = { .cache = cache };
	struct record_summary summary;
	struct error err;

	if (!parse_options(args, &chosen, &err) ||
	    !measure_options_parse(args, &events, &chosen.target, &err))
		return say_failure(&err);

	const bool is_done = probes_parse(args, &chosen.sampling, &events.arena, &err) &&
			     record_run(&chosen, &events, &summary, &err);

	vec_free(&chosen.sampling.probes);
	if (!is_done)
		return say_failure(&err);
	say_summary(args, &summary, chosen.output);
	return summary.status;
}

const struct command record_command = {
	.name = "record",
	.topic = TOPIC_RECORD,
	.summary = "sample a command, running tasks or the whole machine",
	.operands = "[-- COMMAND...]",
	.description =
		"Writes a perf.data that both pconv and perf read. The options have the meanings\n"
		"they have in perf record. Recording ends with the command, with the tasks of -p\n"
		"or -t, or on Ctrl-C. An existing file is kept as FILE.old. The exit status is\n"
		"the command's.\n",
	.examples = "pconv record -g -- ./program\n"
		    "pconv record -e '{cycles,instructions}:S' -- ./program\n"
		    "pconv record --off-cpu -p 1234 -- sleep 10\n"
		    "pconv record --sched --syscalls -g -- ./program\n"
		    "pconv record -a -z --threads -o machine.data\n",
	.options = OPTION_LISTS(measure_options, options),
	.most_operands = ANY_NUMBER,
	.runs_workload = true,
	.run = run,
};
