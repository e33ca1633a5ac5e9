#include "cli/reports/all_events.h"

EMBED(branches_sql, "analyze/reports/hardware/branches.sql");
EMBED(branches_addresses_sql, "analyze/reports/hardware/branches_addresses.sql");

static const struct option_spec branches_options[] = {
	{ "by", 0, "function|address", "what a row's two ends are (default: function)" },
	{ "sort", 0, "taken|mispredicted", "which count orders the rows (default: taken)" },
	{ 0 },
};

static const struct column_style styles[] = {
	NAME_STYLE("from_function"),
	NAME_STYLE("to_function"),
	{ "from_hex", .heading = "offset" },
	{ "to_hex", .heading = "offset" },
	{ "from_line", .heading = "line" },
	{ "to_line", .heading = "line" },
	COUNT_STYLE("taken"),
	PERCENT_STYLE("taken_percent", "taken%"),
	COUNT_STYLE("mispredicted"),
	PERCENT_STYLE("mispredicted_percent", "missed%"),
	{ "mean_cycles", WORD_COUNT, .heading = "cycles" },
	HIDDEN_STYLE("from_offset"),
	HIDDEN_STYLE("to_offset"),
	HIDDEN_STYLE("from_file"),
	HIDDEN_STYLE("to_file"),
	{ 0 },
};

static int run(const struct args *args)
{
	const char *word = args->operands.count > 1 ? args->operands.items[1] : NULL;
	AUTO(report_close) struct report report = { 0 };
	int by_address = 0, by_mispredicted = 0;
	struct error err;

	if (!word && args_has(args, "dso"))
		return say_error("--dso says where to find FUNCTION, so it needs one");
	if (!args_choice(args, "by", &by_address, &err) ||
	    !args_choice(args, "sort", &by_mispredicted, &err) ||
	    !report_start_all_events(&report, args, &err))
		return say_failure(&err);
	if (!selection_has_row(&report.selection,
			       "branch b CROSS JOIN sample s ON s.id = b.sample_id", "true"))
		return say_error("%s: no sample has branches; record with -b, on a machine that "
				 "has LBR, BRBE or SPE",
				 report.source);
	if (word && !report_find_function(&report, args, word, &err))
		return say_failure(&err);
	/* That bit asks for the calls that have not returned. */
	if (selection_has_row(&report.selection, "event", "attr ->> 'branch_sample_type' & 2048"))
		say_warning("%s: --call-graph lbr recorded call stacks, so these are the calls in "
			    "progress and not how often each was made; record with -b",
			    report.source);
	report.selection.code_shown = SHOWS_FUNCTIONS;
	parameters_set_integer(&report.selection.parameters, ":by_mispredicted", by_mispredicted);
	return report_finish(&report, by_address ? branches_addresses_sql : branches_sql, styles);
}

const struct command branches_command = {
	.name = "branches",
	.topic = TOPIC_HARDWARE,
	.summary = "show taken and mispredicted branches",
	.operands = "SOURCE [FUNCTION]",
	.description =
		"Ranks the taken branches that the hardware recorded with each sample (-b), all\n"
		"of them or those from or to FUNCTION. cycles is the mean time since the branch\n"
		"before. Every event is added up unless --event names one.\n",
	.examples = "pconv branches perf.db --sort mispredicted\n"
		    "pconv branches perf.db parse_header --by address\n",
	.options =
		OPTION_LISTS(branches_options, dso_options, sampled_event_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 2,
	.run = run,
};
