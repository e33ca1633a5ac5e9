#include "analyze/reports/ratio.h"

#include "cli/reports/report.h"

#include <inttypes.h>

static struct column_style side_style(const char *column, const struct known_event *event)
{
	return (struct column_style){ column, event->is_ns ? WORD_DURATION : WORD_COUNT,
				      .heading = event->label };
}

static int run(const struct args *args)
{
	const char *words = args->operands.items[1];
	AUTO(report_close) struct report report = { 0 };
	struct event_ratio ratio = { 0 };
	struct error err;

	if (!report_parse(&report, args, &err) ||
	    !report_open(&report, args, args->operands.items[0], &err))
		return say_failure(&err);
	report.filters.event = words; /* the user has chosen, so no other events are offered */
	if (!event_ratio_find(&ratio, &report.selection, words, &err))
		return report_fail(&report, &err);
	const struct column_style styles[] = {
		NAME_STYLE("function"),
		{ "ratio", .wording = WORD_RATIO },
		side_style("numerator", ratio.numerator),
		side_style("denominator", ratio.denominator),
		COUNT_STYLE("samples"),
		HIDDEN_STYLE("linkage_name"),
		{ "is_mixed", WORD_FLAG, .heading = "mixed" },
		{ 0 },
	};

	report.selection.code_shown = SHOWS_FUNCTIONS;
	report.selection.is_without_gaps = ratio.left_out > 0;
	if (ratio.left_out && ratio.left_out == ratio.intervals)
		say_warning(
			"%s: every interval spans a throttle or a loss, so there is no ratio to "
			"trust; sample less often (a larger -c or a lower -F)",
			report.source);
	else if (ratio.left_out)
		say_note("%s: leaving out the %" PRId64 " of its %" PRId64
			 " intervals that span a throttle or a loss",
			 report.source, ratio.left_out, ratio.intervals);
	return report_finish(&report, ratio_sql, styles);
}

const struct command ratio_command = {
	.name = "ratio",
	.topic = TOPIC_HARDWARE,
	.summary = "divide one event by another, for each function",
	.operands = "SOURCE EVENT/EVENT",
	.description =
		"Divides the counts of two events that were read together, as with\n"
		"-e '{cycles,instructions}:S'. Intervals that span a throttle or a loss are\n"
		"left out. Trust a row only as far as its number of samples. A mixed row ran\n"
		"for less than a period at a time, so it holds other functions' counts too.\n",
	.examples = "pconv ratio perf.db instructions/cycles\n"
		    "pconv ratio perf.db cpu_core/branch-misses//cpu_core/branches/\n",
	.options = OPTION_LISTS(REPORT_OPTIONS),
	.least_operands = 2,
	.most_operands = 2,
	.run = run,
};
