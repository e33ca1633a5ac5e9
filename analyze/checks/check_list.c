#include "analyze/checks/check.h"

#include "base/embed.h"

#include <strings.h>

EMBED(check_incomplete_sql, "analyze/checks/incomplete.sql");
EMBED(check_group_divergence_sql, "analyze/checks/group-divergence.sql");
EMBED(check_impossible_value_sql, "analyze/checks/impossible-value.sql");
EMBED(check_counter_backwards_sql, "analyze/checks/counter-backwards.sql");
EMBED(check_time_accounting_sql, "analyze/checks/time-accounting.sql");
EMBED(check_not_counted_sql, "analyze/checks/not-counted.sql");
EMBED(check_lost_sql, "analyze/checks/lost.sql");
EMBED(check_multiplexed_sql, "analyze/checks/multiplexed.sql");
EMBED(check_throttled_sql, "analyze/checks/throttled.sql");
EMBED(check_low_coverage_sql, "analyze/checks/low-coverage.sql");
EMBED(check_cpu_coverage_sql, "analyze/checks/cpu-coverage.sql");
EMBED(check_children_missed_sql, "analyze/checks/children-missed.sql");
EMBED(check_workload_failed_sql, "analyze/checks/workload-failed.sql");
EMBED(check_unaccounted_sql, "analyze/checks/unaccounted.sql");
EMBED(check_overwritten_sql, "analyze/checks/overwritten.sql");
EMBED(check_short_tasks_sql, "analyze/checks/short-tasks.sql");
EMBED(check_stalled_sql, "analyze/checks/stalled.sql");
EMBED(check_overhead_sql, "analyze/checks/overhead.sql");
EMBED(check_user_only_sql, "analyze/checks/user-only.sql");
EMBED(check_sampled_tracepoint_sql, "analyze/checks/sampled-tracepoint.sql");
EMBED(check_symbols_sql, "analyze/checks/symbols.sql");
EMBED(check_stacks_sql, "analyze/checks/stacks.sql");
EMBED(check_text_input_sql, "analyze/checks/text-input.sql");
EMBED(check_few_samples_sql, "analyze/checks/few-samples.sql");

const struct check all_checks[] = {
	{ "incomplete", check_incomplete_sql },
	{ "group-divergence", check_group_divergence_sql },
	{ "impossible-value", check_impossible_value_sql },
	{ "counter-backwards", check_counter_backwards_sql },
	{ "time-accounting", check_time_accounting_sql },
	{ "not-counted", check_not_counted_sql },
	{ "lost", check_lost_sql },
	{ "multiplexed", check_multiplexed_sql },
	{ "throttled", check_throttled_sql },
	{ "low-coverage", check_low_coverage_sql },
	{ "cpu-coverage", check_cpu_coverage_sql },
	{ "children-missed", check_children_missed_sql },
	{ "workload-failed", check_workload_failed_sql },
	{ "unaccounted", check_unaccounted_sql },
	{ "overwritten", check_overwritten_sql },
	{ "short-tasks", check_short_tasks_sql },
	{ "stalled", check_stalled_sql },
	{ "overhead", check_overhead_sql },
	{ "user-only", check_user_only_sql },
	{ "sampled-tracepoint", check_sampled_tracepoint_sql },
	{ "text-input", check_text_input_sql },
	{ "symbols", check_symbols_sql },
	{ "stacks", check_stacks_sql },
	{ "few-samples", check_few_samples_sql },
	{ 0 },
};

const struct check *check_named(const char *id)
{
	for (const struct check *check = all_checks; check->id; check++)
		if (strcasecmp(check->id, id) == 0)
			return check;
	return NULL;
}
