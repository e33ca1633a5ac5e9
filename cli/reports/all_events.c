#include "cli/reports/all_events.h"

bool report_start_all_events(struct report *report, const struct args *args, struct error *err)
{
	if (args_has(args, "event"))
		return report_start(report, args, err);
	if (!report_parse(report, args, err) ||
	    !report_open(report, args, args->operands.items[0], err))
		return false;
	say_what_filters_miss(&report->selection, report->source);
	return true;
}
