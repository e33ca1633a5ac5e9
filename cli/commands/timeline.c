#include "analyze/reports/timeline.h"
#include "cli/reports/report.h"

static const struct option_spec timeline_options[] = {
	{ "bucket", 0, "TIME", "the time that a row covers (default: what gives up to 20)" },
	{ 0 },
};

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	int64_t bucket_ns = 0;
	struct error err;

	if (!args_duration(args, "bucket", &bucket_ns, &err))
		return say_failure(&err);
	if (args_has(args, "bucket") && !bucket_ns)
		return say_error("--bucket must be at least 1ns");
	if (!report_start(&report, args, &err))
		return say_failure(&err);
	if (!timeline_choose_buckets(&report.selection, &bucket_ns, &err))
		return report_fail(&report, &err);
	const bool is_fine = bucket_ns % HUNDREDTH_MS != 0;
	const struct column_style styles[] = {
		{ "start_ns", is_fine ? WORD_COUNT : WORD_DURATION,
		  .heading = is_fine ? "from (ns)" : "from" },
		HIDDEN_STYLE("end_ns"),
		report_weight_style(&report, "weight", report.selection.event),
		COUNT_STYLE("samples"),
		COUNT_STYLE("throttles"),
		COUNT_STYLE("lost"),
		{ "percent_of_peak", WORD_BAR, .heading = "" },
		HIDDEN_STYLE("unit"),
		{ 0 },
	};

	report.selection.code_shown = SHOWS_NO_CODE;
	return report_finish(&report, timeline_sql, styles);
}

const struct command timeline_command = {
	.name = "timeline",
	.topic = TOPIC_TIME,
	.summary = "show activity over time, with throttles and losses",
	.operands = "SOURCE",
	.description =
		"Shows the weight in each bucket of time since the start of the recording, the\n"
		"throttles that overlap it, and the records that were reported lost in it.\n",
	.examples = "pconv timeline perf.db\n"
		    "pconv timeline perf.db --bucket 10ms --from 3s --to 3.2s --cpu 2\n",
	.options = OPTION_LISTS(timeline_options, event_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
