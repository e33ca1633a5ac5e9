#include "cli/reports/all_events.h"
#include "formats/db/facts.h"

EMBED(mem_levels_sql, "analyze/reports/hardware/mem_levels.sql");
EMBED(mem_latencies_sql, "analyze/reports/hardware/mem_latencies.sql");
EMBED(mem_functions_sql, "analyze/reports/hardware/mem_functions.sql");
EMBED(mem_mappings_sql, "analyze/reports/hardware/mem_mappings.sql");
EMBED(mem_cachelines_sql, "analyze/reports/hardware/mem_cachelines.sql");
EMBED(mem_offsets_sql, "analyze/reports/hardware/mem_offsets.sql");

enum {
	USUAL_LINE_SIZE = 64,
	LARGEST_LINE_SIZE = 4096,
};

/* In the order of the words of --by. */
static const struct grouping {
	const char *sql;
	bool shows_code, shows_mappings, shows_lines;
} groupings[] = {
	{ .sql = mem_levels_sql },
	{ .sql = mem_latencies_sql },
	{ mem_functions_sql, .shows_code = true },
	{ mem_mappings_sql, .shows_mappings = true },
	{ mem_cachelines_sql, .shows_code = true, .shows_mappings = true, .shows_lines = true },
	{ mem_offsets_sql, .shows_code = true, .shows_lines = true },
};

static const struct option_spec mem_options[] = {
	{ "by", 0, "level|latency|function|mapping|cacheline|offset",
	  "what a row stands for (default: level)" },
	{ "line-size", 0, "BYTES", "the size of a cache line (default: 64)" },
	{ 0 },
};

static bool has_access(const struct report *report, const char *condition)
{
	return selection_has_row(&report->selection, "memory_access", condition);
}

static void say_what_lines_lack(const struct report *report)
{
	if (has_access(report, "addr IS NULL"))
		say_note("%s: leaving out loads and stores whose address was not recorded",
			 report->source);
	if (!has_access(report, "is_hitm OR is_peer"))
		say_note("%s: no sampled load took its line from another core", report->source);
}

/* Counts of samples can be compared only if each stands for as many accesses. */
static void say_if_periods_differ(const struct report *report)
{
	size_t sampled = 0;

	vec_each(event, &report->selection.events)
		sampled += event_has_weight(event);
	if (sampled > 1 && !report->selection.event &&
	    selection_has_row(&report->selection,
			      "(SELECT recording_id, max(mean) / min(mean) AS spread FROM ("
			      " SELECT recording_id, avg(period) AS mean FROM memory_access"
			      " GROUP BY event_id) GROUP BY recording_id)",
			      "spread > 1.5"))
		say_note("%s: its events were sampled at different rates, so compare samples only "
			 "within one; --event picks it",
			 report->source);
}

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	int64_t line_size = USUAL_LINE_SIZE;
	struct error err;
	int by = 0;

	if (!args_choice(args, "by", &by, &err) ||
	    !args_integer(args, "line-size", 1, LARGEST_LINE_SIZE, &line_size, &err))
		return say_failure(&err);
	if (line_size & (line_size - 1))
		return say_error("--line-size takes a power of two, such as 128");
	if (!report_start_all_events(&report, args, &err))
		return say_failure(&err);
	if (!has_access(&report, "true"))
		return say_error(
			"%s: no sample is a load or a store; record with 'perf mem record' "
			"or 'perf c2c record', which need PEBS, IBS or SPE",
			report.source);
	const struct grouping *grouping = &groupings[by];
	const struct column_style styles[] = {
		NAME_STYLE("function"),
		NAME_STYLE("functions"),
		COUNT_STYLE("samples"),
		PERCENT_STYLE("samples_percent", "samples%"),
		COUNT_STYLE("loads"),
		COUNT_STYLE("stores"),
		COUNT_STYLE("total_latency"),
		PERCENT_STYLE("latency_percent", "latency%"),
		COUNT_STYLE("mean_latency"),
		COUNT_STYLE("hitm"),
		{ "peer", .wording = has_access(&report, "is_peer") ? WORD_COUNT : WORD_HIDDEN },
		HIDDEN_STYLE("dso_offset"),
		{ 0 },
	};

	if (grouping->shows_mappings && !db_require_fact(report.db, "detail.data_dso_id", 0, &err))
		return report_fail(&report, &err);
	if (grouping->shows_lines)
		say_what_lines_lack(&report);
	say_if_periods_differ(&report);
	report.selection.code_shown = grouping->shows_code ? SHOWS_FUNCTIONS : SHOWS_NO_CODE;
	parameters_set_integer(&report.selection.parameters, ":line_size", line_size);
	return report_finish(&report, grouping->sql, styles);
}

const struct command mem_command = {
	.name = "mem",
	.topic = TOPIC_HARDWARE,
	.summary = "show loads, stores and contended cache lines",
	.operands = "SOURCE",
	.description =
		"Adds up the samples of 'perf mem record' or 'perf c2c record' that loaded or\n"
		"stored. Latency is in cycles. hitm counts loads of a line that another core had\n"
		"modified. --by offset shows the threads and code in each such line. Every event\n"
		"is added up unless --event names one.\n",
	.examples = "pconv mem perf.db\n"
		    "pconv mem perf.db --by cacheline --comm postgres\n",
	.options = OPTION_LISTS(mem_options, sampled_event_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
